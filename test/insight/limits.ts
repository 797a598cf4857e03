import { onTestFinished } from "vitest";

/** Changes some limits until the test ends. */
export function shorten<Limits extends object>(limits: Limits, shorter: Partial<Limits>): void {
  const before = Object.fromEntries(Object.entries(limits).filter(([name]) => name in shorter));
  Object.assign(limits, shorter);
  onTestFinished(() => void Object.assign(limits, before));
}

/** The requests that reach Fabric while `work` runs, by operation, and what `work` gave. */
export async function during<T>(simulator: any, work: () => Promise<T>) {
  const before = simulator.requests.length;
  const result = await work();
  return { result, operations: simulator.requests.slice(before).map(({ operation }: any) => operation) as string[] };
}
