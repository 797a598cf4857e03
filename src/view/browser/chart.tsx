import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { ViewTrend } from "../data.ts";
import { ViewContext } from "./context.ts";
import { counted, moment, shortSpeed, speed } from "./format.ts";
import { useSize } from "./use-size.ts";

const DARK = matchMedia("(prefers-color-scheme: dark)");
const DAY_S = 86_400;

/** A canvas keeps its colours, so it is drawn again when the theme changes. */
function useTheme(): unknown {
  const [isDark, setDark] = useState(DARK.matches);
  useEffect(() => {
    const follow = () => setDark(DARK.matches);
    DARK.addEventListener("change", follow);
    return () => DARK.removeEventListener("change", follow);
  }, []);
  return useContext(ViewContext).host?.theme ?? isDark;
}

function plot(element: HTMLElement, width: number, { from, stepMs, rx, tx }: ViewTrend, capacityMbps?: number) {
  const colour = (name: string) => getComputedStyle(element).getPropertyValue(`--${name}`);
  const times = rx.map((_, step) => (from + step * stepMs) / 1000);
  const axis = { stroke: colour("soft"), font: "11px sans-serif", ticks: { show: false } };
  const line = (label: string, stroke: string): uPlot.Series => ({
    label,
    stroke,
    width: 1.5,
    points: { show: false },
    value: (_plot, mbps, _series, step) => (step === null ? "" : mbps === null ? "no sample" : speed(mbps)),
  });
  const tick = (seconds: number, stepS: number) =>
    moment(seconds * 1000).slice(...(stepS < DAY_S ? [11, 16] : [5, 10]));
  const options: uPlot.Options = {
    width,
    height: 170,
    // The room on the right is for half of a date that falls at the end of the axis.
    padding: [10, 18, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    // From 0 to the bandwidth at least, so that the height of the line is how full the link is.
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(most, capacityMbps ?? 0) * 1.06 || 1] } },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        values: (_plot, ticks, _axis, _space, stepS) => ticks.map((each) => tick(each, stepS)),
      },
      {
        ...axis,
        size: 44,
        grid: { stroke: colour("line"), width: 1 },
        values: (_plot, ticks) => ticks.map((mbps) => (mbps ? shortSpeed(mbps) : "0")),
      },
    ],
    series: [
      { label: " ", value: (_plot, seconds) => (seconds === null ? "" : moment(seconds * 1000).slice(5)) },
      { ...line("Received", colour("accent")), fill: `${colour("accent")}22` },
      line("Sent", colour("second")),
      {
        ...line("Bandwidth", colour("ink")),
        width: 1,
        dash: [5, 4],
        value: () => (capacityMbps ? speed(capacityMbps) : "unknown"),
      },
    ],
  };
  return new uPlot(options, [times, rx, tx, times.map(() => capacityMbps ?? null)], element);
}

/** A link's traffic against its bandwidth. */
export function Chart({ trend, capacityMbps }: { trend: ViewTrend; capacityMbps?: number }) {
  const [frame, size] = useSize();
  const theme = useTheme();
  useLayoutEffect(() => {
    const chart = frame.current && size && plot(frame.current, size.width, trend, capacityMbps);
    return () => chart?.destroy();
  }, [trend, capacityMbps, size?.width, theme]);
  const minutes = Math.round(trend.stepMs / 60_000);
  const step = minutes % 60 ? counted(minutes, "minute") : counted(minutes / 60, "hour");
  return (
    <figure aria-label="Traffic against bandwidth">
      <div class="chart" ref={frame} />
      <figcaption class="caption">The highest sample in every {step}. Times are in UTC.</figcaption>
    </figure>
  );
}
