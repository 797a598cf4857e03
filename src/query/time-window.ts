import type { Leaf } from "./resource.ts";

/** In milliseconds since 1970, both ends included. */
export interface TimeWindow {
  from: number;
  to: number;
}

export const isoWindow = ({ from, to }: TimeWindow) => ({
  from: new Date(from).toISOString(),
  to: new Date(to).toISOString(),
});

/** The filter for a time property that falls in the window. */
export function during(property: string, window: TimeWindow): Leaf {
  const { from, to } = isoWindow(window);
  return { property, operator: "BETWEEN", values: [from, to] };
}
