import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { isoText, readTime, type Time, timeAdvice } from "../../util/time.ts";
import { badArgument } from "../columns.ts";
import type { Estate } from "../estate.ts";

async function timeFor(estate: Estate, name: string, text: string): Promise<Time> {
  const time = await readTime(text, estate);
  if (!time) throw badArgument(`${quoted(name)} takes ${timeAdvice(text)}.`);
  return time;
}

/** A window that ends with today ends now, since Fabric refuses a search of events that reaches into the future. */
async function endOf(estate: Estate, { start, end }: Time): Promise<number> {
  const now = start === end ? end : await estate.now();
  return start <= now ? Math.min(end, now) : end;
}

export async function queryTime(estate: Estate, name: string, text: string): Promise<string> {
  const time = await timeFor(estate, name, text);
  return isoText(/^(to|end)/.test(name) ? await endOf(estate, time) : time.start);
}

/** Fabric takes times in full, and compares them to the millisecond, where a person means a whole day by a date. */
export async function spellOutTimes(estate: Estate, leaf: JsonRecord, texts: string[]): Promise<void> {
  const { property, operator } = leaf;
  const times = await Promise.all(texts.map((text) => timeFor(estate, String(property), text)));
  const isLog = /^\/(time|dataPoints\/endDateTime)$/.test(String(property));
  const last = async (time: Time) => isoText(isLog ? await endOf(estate, time) : time.end);
  const [only, another] = times;
  if (only && !another && (operator === "=" || operator === "IN")) {
    const { from, to } = only.period;
    Object.assign(leaf, {
      operator: "BETWEEN",
      values: [isoText(from), await last({ ...only, start: from, end: to - 1 })],
    });
  } else if (/^(!?=|(NOT )?IN)$/.test(String(operator)) && times.some(({ period }) => period.to - period.from > 1000)) {
    throw badArgument(
      `On ${quoted(String(property))}, ${operator} would compare one millisecond. Use BETWEEN, < or >.`,
    );
  } else {
    const isEnd = (index: number) => operator === "<=" || (index === 1 && /BETWEEN$/.test(String(operator)));
    const first = (time: Time) => isoText(operator === ">" ? time.after : time.start);
    leaf.values = await Promise.all(times.map((time, index) => (isEnd(index) ? last(time) : first(time))));
  }
}
