export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

let lastFormatted = { time: 0, text: new Date(0).toISOString() };

/** Formatting is the dearest part of seeding, and one row asks for the same moment many times. */
export function iso(time: number): string {
  if (time !== lastFormatted.time) lastFormatted = { time, text: new Date(time).toISOString() };
  return lastFormatted.text;
}

/** The simulator's time. Nothing runs on a timer: steps that are due happen when somebody looks. */
export class Clock {
  #offset = 0;
  #steps: { due: number; run: (now: number) => void }[] = [];

  now(): number {
    return Date.now() + this.#offset;
  }

  after(ms: number, run: (now: number) => void): void {
    this.#steps.push({ due: this.now() + ms, run });
  }

  advance(ms: number): void {
    this.#offset += ms;
    this.catchUp();
  }

  catchUp(): void {
    if (this.#steps.length === 0) return;
    const now = this.now();
    const ready = this.#steps.filter((step) => step.due <= now).sort((a, b) => a.due - b.due);
    this.#steps = this.#steps.filter((step) => step.due > now);
    for (const step of ready) step.run(step.due);
  }
}
