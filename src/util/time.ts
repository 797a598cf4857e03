export const DAY_MS = 86_400_000;
const MINUTE_MS = 60_000;
const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const DAYS_AHEAD = new Map([
  ["yesterday", -1],
  ["today", 0],
  ["tomorrow", 1],
]);

// A lone capital M is not here: some write it for minutes and others for months.
const UNITS: [word: RegExp, size: { ms: number } | { months: number }][] = [
  [/^m$/, { ms: MINUTE_MS }],
  [/^min(ute)?s?$/i, { ms: MINUTE_MS }],
  [/^(h|hrs?|hours?)$/i, { ms: 60 * MINUTE_MS }],
  [/^(d|days?)$/i, { ms: DAY_MS }],
  [/^(w|weeks?)$/i, { ms: 7 * DAY_MS }],
  [/^(mo|months?)$/i, { months: 1 }],
  [/^(y|years?)$/i, { months: 12 }],
];
const RELATIVE = /^(?:(\+|(?:in|next)\s)|-|(?:last|past)\s)?\s*(\d{1,5})\s*([a-z]+)(\s+ago)?$/i;
const CALENDAR = /^((?:19|20)\d\d)(?:-(0[1-9]|1[0-2]))?$/;
const ABSOLUTE = /^(\d{4}-\d{2}-\d{2})(?:[T ](\d{2}:\d{2}(:\d{2}(\.\d+)?)?)\s*(Z|[+-]\d{2}:?\d{2})?)?$/i;

export const TIME_FORMS =
  'a time such as "30min", "24h", "7d" or "6mo" (ago), "+30d" (ahead), "Friday", "last month", "2026-03-01" or "2026-03-01T09:00:00Z"';

/** In milliseconds since 1970. `to` is the first moment after it. */
export interface Period {
  from: number;
  to: number;
}

/** A time as it was written. */
export interface Time {
  /** Where "since", "before" and "at least" count from. */
  start: number;
  /** Where "until" and "at most" count from: for a date, its last millisecond. */
  end: number;
  /** Where "after" counts from. It leaves a date out, but {"gt": "today"} is how people ask for "since today". */
  after: number;
  /** What "equal" covers: that day or minute, or for "7d" the last seven days. */
  period: Period;
}

const moment = (at: number, period: Period): Time => ({ start: at, end: at, after: at, period });
const whole = (from: number, to: number): Time => ({ start: from, end: to - 1, after: to - 1, period: { from, to } });

/** The same day of another month, or that month's last day if it is shorter. */
export function addMonths(time: number, months: number): number {
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.getUTCDate() === day ? date.getTime() : date.setUTCDate(0);
}

function relativeTime(text: string, now: number): Time | undefined {
  if (/^now$/i.test(text)) return moment(now, { from: now, to: now + 1 });
  const [, ahead, amount, unit = "", ago] = RELATIVE.exec(text) ?? [];
  const size = UNITS.find(([word]) => word.test(unit))?.[1];
  if (!size || (ahead && ago)) return undefined;
  const count = ahead ? Number(amount) : -Number(amount);
  const at = "ms" in size ? now + count * size.ms : addMonths(now, count * size.months);
  return moment(at, { from: Math.min(at, now), to: Math.max(at, now) + 1 });
}

/** "Today", "yesterday", "tomorrow", or the last such weekday before today. */
function namedDay(text: string, now: number): Time | undefined {
  const word = text.toLowerCase();
  const weekday = WEEKDAYS.indexOf(word.replace(/^last\s+/, ""));
  const days = weekday < 0 ? DAYS_AHEAD.get(word) : -((new Date(now).getUTCDay() - weekday + 7) % 7 || 7);
  if (days === undefined) return undefined;
  const start = (Math.floor(now / DAY_MS) + days) * DAY_MS;
  return { ...whole(start, start + DAY_MS), after: start };
}

/** This or last calendar week, month or year. A week starts on Monday. */
function namedPeriod(text: string, now: number): Time | undefined {
  const [, which, unit] = /^(this|last)\s+(week|month|year)$/.exec(text.toLowerCase()) ?? [];
  if (!unit) return undefined;
  const [date, back] = [new Date(now), which === "last" ? 1 : 0];
  const startOf = (ago: number) => {
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    if (unit === "week") return Date.UTC(year, month, date.getUTCDate() - ((date.getUTCDay() + 6) % 7) - 7 * ago);
    return unit === "month" ? Date.UTC(year, month - ago) : Date.UTC(year - ago, 0);
  };
  return { ...whole(startOf(back), startOf(back - 1)), after: startOf(back) };
}

/** A year, a month, a date or a time of day. These need no clock. One with no zone is UTC. */
function absoluteTime(given: string): Time | undefined {
  const text = given.trim();
  const [, year, month] = CALENDAR.exec(text) ?? [];
  if (year) {
    const start = Date.parse(`${year}-${month ?? "01"}-01`);
    return whole(start, addMonths(start, month ? 1 : 12));
  }
  const [, date, clock, seconds, fraction, zone = "Z"] = ABSOLUTE.exec(text) ?? [];
  const at = Date.parse(`${date}T${clock ?? "00:00"}${zone.toUpperCase()}`);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(at) || !new Date(`${date}T00:00Z`).toISOString().startsWith(`${date}`)) return undefined;
  if (!clock) return whole(at, at + DAY_MS);
  return moment(at, { from: at, to: at + (fraction ? 1 : seconds ? 1000 : MINUTE_MS) });
}

/** A time as people write it. */
export function timeOf(text: string, now: number): Time | undefined {
  return (
    absoluteTime(text) ?? namedDay(text.trim(), now) ?? namedPeriod(text.trim(), now) ?? relativeTime(text.trim(), now)
  );
}

/** As `timeOf`, but Fabric's clock is asked only for a time that depends on it. */
export async function readTime(text: string, clock: { now(): Promise<number> }): Promise<Time | undefined> {
  return absoluteTime(text) ?? timeOf(text, await clock.now());
}

export const isoText = (time: number) => new Date(time).toISOString().replace(".000Z", "Z");

/** What to write in place of text that is no time. */
export function timeAdvice(text: string): string {
  if (/night|morning|noon|evening/i.test(text))
    return 'a date and time with the person\'s time zone, which is not known here, such as "2026-03-01T18:00-05:00". Or give "24h"';
  const [, amount] = /(\d+)\s*M\b/.exec(text) ?? [];
  return amount ? `a clear unit: "${amount}mo" for months, or "${amount}min" for minutes` : TIME_FORMS;
}
