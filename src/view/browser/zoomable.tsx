import { select } from "d3-selection";
import { type ZoomTransform, zoom, zoomTransform } from "d3-zoom";
import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ViewContext } from "./context.ts";

const [ZOOM_STEP, PAN_STEP] = [1.5, 80];
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

interface Props {
  label: string;
  /** Where it starts, and where "Fit" returns to. */
  home: ZoomTransform;
  scales: [least: number, most: number];
  children(transform: ZoomTransform): ComponentChildren;
}

/** A drawing that pans and zooms by mouse, touch, buttons and keys. */
export function Zoomable({ label, home, scales, children }: Props) {
  const { host, selected } = useContext(ViewContext);
  const svg = useRef<SVGSVGElement>(null);
  const [transform, setTransform] = useState(home);
  const behaviour = useMemo(
    () => zoom<SVGSVGElement, unknown>().on("zoom", (event) => setTransform(event.transform)),
    [],
  );
  // Inside a conversation the wheel scrolls the conversation, and zooms only with Ctrl or a pinch.
  const isInline = host && !host.isFullScreen;
  behaviour
    .scaleExtent(scales)
    .filter((event) => (event.type === "wheel" ? !isInline || event.ctrlKey : !event.button));

  const target = () => select(svg.current as SVGSVGElement);
  const fit = () => target().call(behaviour.transform, home);
  const scale = (factor: number) => target().call(behaviour.scaleBy, factor);
  function pan(x: number, y: number): void {
    const { k } = zoomTransform(svg.current as SVGSVGElement);
    target().call(behaviour.translateBy, x / k, y / k);
  }
  function reveal(element: Element | null | undefined): void {
    const [box, frame] = [element, svg.current].map((each) => each?.getBoundingClientRect());
    if (!box || !frame) return;
    const shift = (start: number, end: number, low: number, high: number) =>
      start < low || end > high ? (low + high - start - end) / 2 : 0;
    pan(shift(box.left, box.right, frame.left, frame.right), shift(box.top, box.bottom, frame.top, frame.bottom));
  }
  useLayoutEffect(() => void target().call(behaviour), []);
  useLayoutEffect(() => void fit(), [home.toString()]);
  useLayoutEffect(() => reveal(svg.current?.querySelector(".selected")), [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey } = event;
    const arrow = ARROWS[key];
    if (ctrlKey || metaKey) return;
    if (arrow) pan(arrow[0] * PAN_STEP, arrow[1] * PAN_STEP);
    else if (key === "+" || key === "=") scale(ZOOM_STEP);
    else if (key === "-") scale(1 / ZOOM_STEP);
    else if (key === "0") fit();
    else if (key === "Enter" || key === " ") event.target?.dispatchEvent(new MouseEvent("click"));
    else return;
    event.preventDefault();
  }

  return (
    <>
      <svg
        ref={svg}
        role="application"
        aria-label={`${label}. Arrow keys pan, plus and minus zoom, and 0 fits.`}
        tabindex={0}
        onKeyDown={onKeyDown}
        onKeyUp={({ key }) => key === "Tab" && document.activeElement !== svg.current && reveal(document.activeElement)}
      >
        {children(transform)}
      </svg>
      <div class="zoom">
        <button type="button" aria-label="Zoom in" onClick={() => scale(ZOOM_STEP)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => scale(1 / ZOOM_STEP)}>
          −
        </button>
        <button type="button" onClick={fit}>
          Fit
        </button>
      </div>
    </>
  );
}
