export const DAY_MS = 86_400_000;
const UNIT_MS = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const RELATIVE = /^(?:last\s+)?([+-]?)(\d{1,5})\s*(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?:\s+ago)?$/i;
const ABSOLUTE = /^(\d{4}-\d{2}-\d{2})(?:[T ](\d{2}:\d{2}(?::\d{2}(?:\.\d+)?)?)\s*(Z|[+-]\d{2}:?\d{2})?)?$/i;

export const TIME_FORMS = 'a time such as "24h" or "7d" (ago), "+30d" (ahead), "Friday" or "2026-03-01T09:00:00Z"';

export const isRelativeTime = (text: string) => RELATIVE.test(text.trim());

/** The start, in UTC, of "today", "yesterday" or the last such weekday before today. */
function namedDay(text: string, now: number): number | undefined {
  const word = text.trim().toLowerCase();
  const weekday = WEEKDAYS.indexOf(word.replace(/^last\s+/, ""));
  const daysAgo =
    weekday < 0 ? ["today", "yesterday"].indexOf(word) : (new Date(now).getUTCDay() - weekday + 7) % 7 || 7;
  return daysAgo < 0 ? undefined : (Math.floor(now / DAY_MS) - daysAgo) * DAY_MS;
}

export const isDay = (text: string) => /^\d{4}-\d{2}-\d{2}$/.test(text.trim()) || namedDay(text, 0) !== undefined;

/** A time as people write it, in milliseconds since 1970. One with no zone is UTC. */
export function instantOf(text: string, now = Date.now()): number | undefined {
  const named = text.trim().toLowerCase() === "now" ? now : namedDay(text, now);
  if (named !== undefined) return named;
  const [, sign, amount, unit] = RELATIVE.exec(text.trim()) ?? [];
  if (unit) {
    const span = Number(amount) * UNIT_MS[unit.charAt(0).toLowerCase() as keyof typeof UNIT_MS];
    return sign === "+" ? now + span : now - span;
  }
  const [, date, time = "00:00", zone = "Z"] = ABSOLUTE.exec(text.trim()) ?? [];
  const instant = Date.parse(`${date}T${time}${zone.toUpperCase()}`);
  // Date.parse rolls 30 February over into March.
  return Number.isNaN(instant) || !new Date(`${date}T00:00Z`).toISOString().startsWith(`${date}`) ? undefined : instant;
}
