import { DIRECTIONS, type Series, usageSeriesIn } from "../resources/metrics/model.ts";

/** Two hours each, over a week. */
const MOST_STEPS = 84;

/** A link's traffic over time, small enough to keep for every link. */
export interface Trend {
  from: number;
  stepMs: number;
  /** The highest sample in each step, in whole kbps, so that no burst is averaged away. `null` where there is none. */
  rx: (number | null)[];
  tx: (number | null)[];
}

export function trendOf(all: Series[]): Trend | undefined {
  const [rx = [], tx = []] = DIRECTIONS.map((direction) =>
    usageSeriesIn(all, direction)?.points.filter(({ time }) => !Number.isNaN(time)),
  );
  const ends = [rx[0], rx.at(-1), tx[0], tx.at(-1)].flatMap((point) => point?.time ?? []);
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  if (!(from < to)) return undefined;

  // A step is a whole number of sample intervals, or some steps would be empty and look like gaps.
  let intervalMs = to - from;
  for (const points of [rx, tx])
    points.forEach(({ time }, index) => {
      const gap = time - (points[index - 1]?.time ?? time);
      if (gap > 0 && gap < intervalMs) intervalMs = gap;
    });
  const stepMs = intervalMs * Math.ceil((to - from) / intervalMs / MOST_STEPS);
  const steps = Math.floor((to - from) / stepMs) + 1;

  function highestIn(points: Series["points"]) {
    const highest = new Array<number | null>(steps).fill(null);
    for (const { time, value } of points) {
      const step = Math.floor((time - from) / stepMs);
      highest[step] = Math.max(highest[step] ?? 0, Math.round(value / 1000));
    }
    return highest;
  }
  return { from, stepMs, rx: highestIn(rx), tx: highestIn(tx) };
}
