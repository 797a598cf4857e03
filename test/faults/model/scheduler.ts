import { Random } from "../../../src/simulator/state/random.ts";

export interface Owner {
  name: string;
  crashed: boolean;
}

interface Gate {
  owner?: Owner;
  label: string;
  state: "ready" | "asleep" | "held";
  open(): void;
}

const macrotask = () => new Promise((resolve) => setImmediate(resolve));

/**
 * Owns time and order. Every database statement, request to Fabric and sleep of the servers stops at a gate, and
 * one gate opens at a time, so a seed names one interleaving.
 */
class Scheduler {
  /** Goes up by a millisecond a step, so it also says which of two events came first. */
  now = 0;
  trace: string[] = [];
  #random = new Random(0);
  #gates: Gate[] = [];
  readonly #running = new Set<Promise<unknown>>();

  begin(seed: number, now: number): void {
    this.#random = new Random(seed);
    this.now = now;
    this.trace = [];
    this.#gates = [];
  }

  chance = (probability: number) => this.#random.next() < probability;
  pick = <T>(choices: readonly T[]): T => choices[Math.floor(this.#random.next() * choices.length)]!;

  /** A process that has crashed never gets past a gate. */
  gate(owner: Owner, label: string): Promise<void> {
    return new Promise((open) => this.#gates.push({ owner, label: `${owner.name} ${label}`, state: "ready", open }));
  }

  /** Stands in for `setTimeout` of `node:timers/promises`. */
  sleep = (_ms: number, _value?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
    new Promise<void>((resolve, reject) => {
      const abort = () => reject(new DOMException("The sleep was aborted.", "AbortError"));
      if (signal?.aborted) return abort();
      signal?.addEventListener("abort", abort);
      const open = () => {
        signal?.removeEventListener("abort", abort);
        resolve();
      };
      this.#gates.push({ label: "a sleep ends", state: "asleep", open });
    });

  /** Real input and output, which a step waits for. */
  track<T>(work: Promise<T>): Promise<T> {
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }

  /** Does one thing, and waits until everything that it set off has stopped at a gate or ended. */
  async step(label: string, work: () => unknown): Promise<void> {
    this.now++;
    this.trace.push(label);
    await work();
    do {
      await Promise.allSettled(this.#running);
      await macrotask();
    } while (this.#running.size);
  }

  gates(state: Gate["state"]): Gate[] {
    this.#gates = this.#gates.filter(({ owner }) => !owner?.crashed);
    return this.#gates.filter((gate) => gate.state === state);
  }

  /** Opens one gate at random. Gives `false` if none is ready. */
  async advance(): Promise<boolean> {
    const ready = this.gates("ready");
    if (!ready.length) return false;
    const gate = this.pick(ready);
    this.#gates.splice(this.#gates.indexOf(gate), 1);
    await this.step(`  ${gate.label}`, gate.open);
    return true;
  }

  /** Opens gates until some work is done, outside any schedule. */
  async until<T>(work: Promise<T>): Promise<T> {
    let done = false;
    void Promise.allSettled([work]).then(() => {
      done = true;
    });
    while (!done) await this.step("wait", () => this.flush(0));
    await this.flush(0);
    return work;
  }

  release(state: "asleep" | "held"): void {
    for (const gate of this.gates(state)) gate.state = "ready";
  }

  /** Runs everything that is under way. It is bounded in sleeps, since a server polls while a form is open. */
  async flush(sleeps: number): Promise<void> {
    for (let round = 0; round <= sleeps; round++) {
      if (round) this.release("asleep");
      while (await this.advance());
    }
  }
}

export const scheduler = new Scheduler();
