import { setTimeout as sleep } from "node:timers/promises";

export interface Sample {
  heapMb: number;
  residentMb: number;
  cpuSeconds: number;
}

export const FIFTHS = 5;
const COLLECT_EVERY_MS = 5000;

/** Collects garbage now and then, so that a sample is what the server really holds. */
export const COLLECTING = `--expose-gc --import=data:text/javascript,setInterval(gc,${COLLECT_EVERY_MS}).unref()`;

/** Take it with no call running: calls that wait out a 429 hold megabytes, which are no leak. */
export async function sampleAtRest(metricsPort: number): Promise<Sample> {
  await sleep(COLLECT_EVERY_MS + 1000);
  const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  const value = (name: string) => Number(new RegExp(`^${name} (\\S+)`, "m").exec(text)?.[1]);
  return {
    heapMb: value("nodejs_heap_size_used_bytes") / 1e6,
    residentMb: value("process_resident_memory_bytes") / 1e6,
    cpuSeconds: value("process_cpu_seconds_total"),
  };
}

const MOST_GROWTH = { heapMb: 0.1, residentMb: 0.2 };

/** The first fifth is the warm-up, and the last is held to the second. */
export function memoryVerdicts(samples: Sample[]) {
  return (["heapMb", "residentMb"] as const).map((measure) => {
    const levels = samples.map((each) => each[measure]);
    return { measure, levels, flat: Number(levels[4]) / Number(levels[1]) <= 1 + MOST_GROWTH[measure] };
  });
}
