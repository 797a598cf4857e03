/** By nearest rank. */
export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export const median = (values: number[]) => quantile(values, 0.5);

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export async function timed<Value>(work: () => Promise<Value>): Promise<{ ms: number; value: Value }> {
  const started = performance.now();
  const value = await work();
  return { ms: performance.now() - started, value };
}

/**
 * Measures each contender in turn, round after round, so that a slow spell of the machine hits all alike.
 * Gives the median of each figure. A contender that is absent stays absent.
 */
export async function interleaved<Name extends string, Figure extends string>(
  rounds: number,
  contenders: Record<Name, (() => Promise<Record<Figure, number>>) | undefined>,
): Promise<Partial<Record<Name, Record<Figure, number>>>> {
  const samples = new Map<Name, Record<Figure, number>[]>();
  for (let round = 0; round < rounds; round++) {
    for (const name in contenders) {
      const sample = await contenders[name]?.();
      if (sample) samples.set(name, [...(samples.get(name) ?? []), sample]);
    }
  }
  const medians: Partial<Record<Name, Record<Figure, number>>> = {};
  for (const [name, taken] of samples) {
    const figures = { ...taken[0] } as Record<Figure, number>;
    for (const figure in figures) figures[figure] = median(taken.map((sample) => sample[figure]));
    medians[name] = figures;
  }
  return medians;
}
