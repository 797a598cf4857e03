import type { ComponentChildren } from "preact";
import type { ViewState } from "../data.ts";
import { SIGNS } from "./lens.ts";

/** The sign of a tone that needs an eye, or how many things have it. */
export function Mark({ x, y, tone, count = 1 }: { x: number; y: number; tone?: ViewState; count?: number }) {
  const sign = tone && SIGNS[tone];
  if (!sign) return null;
  const text = count > 1 ? `${sign} ${count}` : sign;
  const width = count > 1 ? 8 + 6 * text.length : 16;
  return (
    <g class={`mark ${tone}`} transform={`translate(${x} ${y})`}>
      <rect x={-width / 2} y={-8} width={width} height={16} rx={8} />
      <text>{text}</text>
    </g>
  );
}

interface ShapeProps {
  label: string;
  classes: unknown[];
  at?: { x: number; y: number };
  onClick(): void;
  children: ComponentChildren;
}

/** Something on the map that can be opened. The drawing turns Enter and Space into a click. */
export function Shape({ label, classes, at, onClick, children }: ShapeProps) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button.
    <g
      role="button"
      tabindex={0}
      aria-label={label}
      class={classes.filter(Boolean).join(" ")}
      transform={at && `translate(${at.x} ${at.y})`}
      onClick={onClick}
    >
      <title>{label}</title>
      {children}
    </g>
  );
}

const ICONS = {
  port: "M1.5 3.5h11v6h-3v2h-5v-2h-3zM4.5 3.5v2M7 3.5v2M9.5 3.5v2",
  router: "M7 1a6 6 0 1 0 0 12A6 6 0 0 0 7 1M4 5.5h6l-1.5-1.5M10 8.5H4l1.5 1.5",
  provider: "M4 11.5a3 3 0 0 1-.4-6 3.7 3.7 0 0 1 7 .6 2.7 2.7 0 0 1-.3 5.4z",
  network: "M7 1a6 6 0 1 0 0 12A6 6 0 0 0 7 1M1 7h12M7 1c-3.5 3.5-3.5 8.5 0 12M7 1c3.5 3.5 3.5 8.5 0 12",
  device: "M1.5 3h11v8h-11zM4 7h.1M7 7h3.5",
  other: "M7 1.5 12.5 7 7 12.5 1.5 7z",
};

export function Icon({ kind, x }: { kind: keyof typeof ICONS; x: number }) {
  return <path class="icon" d={ICONS[kind]} transform={`translate(${x} -7)`} />;
}
