import type { ViewAmount } from "../data.ts";

const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const cents = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const number = (value: number) => whole.format(value);
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const speed = (mbps: number) =>
  mbps < 1000 ? `${short.format(mbps)} Mbps` : `${short.format(mbps / 1000)} Gbps`;
export const shortSpeed = (mbps: number) => speed(mbps).replace(/ (.)bps/, "$1");
export const percent = (share: number) => (share > 0 && share < 0.01 ? "<1%" : `${number(share * 100)}%`);
export const money = ({ monthly, currency }: ViewAmount) =>
  `${(Number.isInteger(monthly) ? whole : cents).format(monthly)} ${currency}`;
export const moment = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** Cut in the middle, since the names of a pair differ at their ends. Whole words go first, if that is enough. */
export function shortened(text: string, length: number): string {
  const letters = [...text];
  if (letters.length <= length) return text;
  const [first, ...words] = text.split(" ");
  const byWords = words.map((_, index) => `${first} … ${words.slice(index).join(" ")}`);
  const half = Math.floor(length / 2);
  const byLetters = `${letters.slice(0, half).join("")}…${letters.slice(1 - half).join("")}`;
  return byWords.find((shorter) => shorter.length <= length) ?? byLetters;
}

const ruler = document.createElement("canvas").getContext("2d");

/** How wide a label of the map is. */
export function widthOf(text: string): number {
  if (!ruler) return text.length * 7;
  ruler.font = `600 12px -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", Arial, sans-serif`;
  return Math.ceil(ruler.measureText(text).width);
}
