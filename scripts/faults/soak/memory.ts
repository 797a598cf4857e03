export interface Sample {
  heapMb: number;
  residentMb: number;
  cpuSeconds: number;
}

/** Collects garbage now and then, so that the lowest sample of a stretch is what the server really holds. */
export const COLLECTING = "--expose-gc --import=data:text/javascript,setInterval(gc,5000).unref()";

export async function sample(metricsPort: number): Promise<Sample> {
  const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  const value = (name: string) => Number(new RegExp(`^${name} (\\S+)`, "m").exec(text)?.[1]);
  return {
    heapMb: value("nodejs_heap_size_used_bytes") / 1e6,
    residentMb: value("process_resident_memory_bytes") / 1e6,
    cpuSeconds: value("process_cpu_seconds_total"),
  };
}

const MOST_GROWTH = { heapMb: 0.1, residentMb: 0.2 };

/** The lowest sample in each fifth of the run. The first fifth is the warm-up, and the last is held to the second. */
export function memoryVerdicts(samples: Sample[]) {
  const fifths = [0, 1, 2, 3, 4].map((n) => samples.slice((n * samples.length) / 5, ((n + 1) * samples.length) / 5));
  return (["heapMb", "residentMb"] as const).map((measure) => {
    const floors = fifths.map((fifth) => Math.min(...fifth.map((each) => each[measure])));
    return { measure, floors, flat: Number(floors[4]) / Number(floors[1]) <= 1 + MOST_GROWTH[measure] };
  });
}
