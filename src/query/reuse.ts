import type { Account } from "../fabric/client/account.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Reading } from "../fabric/client/readings.ts";
import { abortable } from "../util/abortable.ts";
import { Failure } from "../util/failure.ts";
import { numberAt } from "../util/json.ts";
import { sum } from "../util/numbers.ts";
import { Estate, type EstateScope, type Reusable, type Reuse } from "./estate.ts";
import { largestPage } from "./pager.ts";
import type { Resource } from "./resource.ts";

/** What a preview gets for a read that has not finished. */
export class NotArrived extends Failure {
  constructor() {
    super("out_of_time", "Fabric has not answered yet.");
  }
}

export interface ReuseOptions extends Pick<EstateScope, "projects"> {
  account: Pick<Account, "readings" | "clock">;
  reader: Pick<Reader, "read">;
  resources: readonly Resource[];
  signal: AbortSignal;
  /** Reads everything itself. Others may still use what it reads. */
  isFresh: boolean;
}

interface Held {
  reading: Reading;
  value: Promise<unknown>;
  hasSettled: boolean;
}

function countingPages(
  reader: Pick<Reader, "read">,
  pages: Reading["pages"],
  signal: AbortSignal,
): Pick<Reader, "read"> {
  return {
    async read(call) {
      const reply = await reader.read(call, signal);
      const expected = Math.ceil((numberAt(reply, "pagination", "total") ?? 0) / (largestPage(call.operation) || 1));
      pages.total = Math.max(pages.total, ++pages.done, expected);
      return reply;
    },
  };
}

/** One job's readings. Each is made or borrowed once, so that all of an answer rests on the same data. */
export class JobReadings {
  /** Reads whatever the job does not hold yet. */
  readonly estate: Estate;
  /** Gives what has arrived, and sends nothing. */
  readonly preview: Estate;
  readonly #options: ReuseOptions;
  readonly #held = new Map<string, Held>();
  /** The pages of scans whose rows are not held, such as an export's. */
  readonly #scanned = { done: 0, total: 0 };

  constructor(options: ReuseOptions) {
    this.#options = options;
    this.estate = this.#open(countingPages(options.reader, this.#scanned, options.signal), (reusable, read) =>
      this.#hold(reusable, read),
    );
    this.preview = this.#open({ read: () => Promise.reject(new NotArrived()) }, async <T>({ key }: Reusable) => {
      const held = this.#held.get(JSON.stringify(key));
      if (!held?.hasSettled) throw new NotArrived();
      return held.value as Promise<T>;
    });
  }

  get #readings(): Reading[] {
    return [...this.#held.values()].map(({ reading }) => reading);
  }

  /** When the oldest reading that has arrived was asked for, or `Infinity`. Reference data does not count. */
  get oldest(): number {
    const used = this.#readings.filter(({ kind, bytes }) => kind !== "reference" && bytes !== undefined);
    return used.reduce((oldest, { at }) => Math.min(oldest, at), Infinity);
  }

  /** The pages of lists. A single page about one resource is left out, as the check that needs it is counted. */
  get pages(): Reading["pages"][] {
    const lists = this.#readings.filter(({ about, pages }) => !about || pages.total > 1);
    return [this.#scanned, ...lists.map(({ pages }) => pages)];
  }

  get bytes(): number {
    return sum(this.#readings.map(({ bytes = 0 }) => bytes));
  }

  get withheldUnknown(): boolean {
    return this.estate.withheldUnknown || this.#readings.some((reading) => reading.withheldUnknown);
  }

  /** Call it once the signal has fired. Borrowed readings get no more time, or steady asking would keep them for ever. */
  release(): void {
    const { account, signal } = this.#options;
    for (const [key, { reading }] of this.#held) if (reading.signal === signal) account.readings.release(key, reading);
    this.#held.clear();
  }

  #open(reader: Pick<Reader, "read">, reuse?: Reuse): Estate {
    const { account, resources, projects, signal } = this.#options;
    return new Estate(reader, resources, { projects, signal, reuse, now: async () => account.clock.now() });
  }

  async #hold<T>(reusable: Reusable, read: (estate: Estate) => Promise<T>): Promise<T> {
    const { account, signal, isFresh } = this.#options;
    signal.throwIfAborted();
    const key = JSON.stringify(reusable.key);
    const known = this.#held.get(key);
    if (known) return known.value as Promise<T>;

    const obtain = () => (isFresh ? undefined : account.readings.get(key)) ?? this.#start(key, reusable, read);
    const awaitValue = (reading: Reading): Promise<unknown> =>
      abortable(reading.value, reading.signal === signal ? undefined : signal).catch((error) => {
        if (signal.aborted || !reading.signal.aborted) throw error;
        // The job that it was borrowed from stopped before it arrived.
        held.reading = obtain();
        return awaitValue(held.reading);
      });
    const reading = obtain();
    const value = awaitValue(reading).finally(() => {
      held.hasSettled = true;
    });
    const held: Held = { reading, value, hasSettled: false };
    this.#held.set(key, held);
    return value as Promise<T>;
  }

  #start(key: string, { kind = "live", about }: Reusable, read: (estate: Estate) => Promise<unknown>): Reading {
    const { account, reader, signal } = this.#options;
    const pages = { done: 0, total: 1 };
    const estate = this.#open(countingPages(reader, pages, signal));
    const value = read(estate).finally(() => {
      pages.done = pages.total;
      reading.withheldUnknown = estate.withheldUnknown;
    });
    const reading: Reading = { kind, about, at: account.clock.now(), signal, value, pages };
    account.readings.add(key, reading);
    return reading;
  }
}

/** The same view, but with names of metros and profiles looked up in what was read lately. All else is read afresh. */
export function reusingReference(estate: Estate, account: Account, signal: AbortSignal): Estate {
  const { resources, scope } = estate;
  const options = { account, reader: account.reader, resources, projects: scope.projects, signal, isFresh: false };
  const reuse: Reuse = (reusable, read) =>
    reusable.kind === "reference" ? new JobReadings(options).estate.reuse(reusable, read) : read(estate);
  return new Estate(account.reader, resources, { ...scope, reuse });
}
