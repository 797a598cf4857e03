export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export const rounded = (value: number, digits = 1) => Number(value.toFixed(digits));

const RATE_UNITS = [
  ["Tbps", 1e12],
  ["Gbps", 1e9],
  ["Mbps", 1e6],
  ["kbps", 1e3],
] as const;

/** In the largest unit that it fills, and not rounded: 1_500_000_000 is `1.5 Gbps`. */
export function bitRate(bitsPerSecond: number): string {
  const [unit, size] = RATE_UNITS.find(([, size]) => bitsPerSecond >= size) ?? ["bit/s", 1];
  return `${(bitsPerSecond / size).toLocaleString("en", { maximumFractionDigits: 12 })} ${unit}`;
}
