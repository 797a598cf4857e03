import { LRUCache } from "lru-cache";
import { bytesHeldBy } from "../../util/memory-size.ts";
import { type Call, operationOf } from "../catalogue.ts";

/** How long each kind of reading is reused. A `live` one is also reused for as long as the job that made it runs. */
export const LIFETIMES_MS = { live: 60_000, traffic: 15 * 60_000, reference: 15 * 60_000 };

/** For all accounts together. */
export const MOST_READING_BYTES = 100_000_000;

const PURGE_EVERY_MS = 10_000;

export interface Reading {
  kind: keyof typeof LIFETIMES_MS;
  /** The id of the one resource that it is about. A list has none. */
  about?: string;
  /** Fabric's time when it was asked for. */
  at: number;
  /** Fires when the job that asked for it ends. */
  signal: AbortSignal;
  value: Promise<unknown>;
  pages: { done: number; total: number };
  /** Known once it has arrived. */
  bytes?: number;
  withheldUnknown?: boolean;
}

const kept = new LRUCache<string, Reading>({ maxSize: MOST_READING_BYTES });
// One timer for all: a timer for each reading takes as much memory as a small reading does.
setInterval(() => kept.purgeStale(), PURGE_EVERY_MS).unref();
let accounts = 0;

export const bytesOfAllReadings = () => kept.calculatedSize;

/** A write can show in any list, as an order does in its port's free bandwidth. */
function touchedBy(write: Call): (reading: Reading) => boolean {
  const names = JSON.stringify([write.path, write.body]).toLowerCase();
  const isOfProfile = operationOf(write.operation).path.includes("/serviceProfiles");
  return ({ kind, about }) => (kind === "reference" ? isOfProfile : !about || names.includes(about.toLowerCase()));
}

/** What has been read of one account, or is being read, and may be used again. */
export class Readings {
  /** Starts each of this account's keys, so that no other account finds them. */
  readonly prefix = `${++accounts} `;
  /** Goes up whenever readings are dropped. An answer that was worked out before that may be out of date. */
  version = 0;
  readonly #underWay = new Map<string, Reading>();
  #journalState: string | undefined;

  get(key: string): Reading | undefined {
    return this.#underWay.get(key) ?? kept.get(this.prefix + key);
  }

  /** Takes the place of any earlier reading. One that fails, or is dropped before it arrives, is not kept. */
  add(key: string, reading: Reading): void {
    kept.delete(this.prefix + key);
    this.#underWay.set(key, reading);
    const settle = () => this.#underWay.get(key) === reading && this.#underWay.delete(key);
    reading.value.then((value) => {
      reading.bytes = bytesHeldBy([key, reading, value]);
      if (settle()) this.#keep(key, reading);
    }, settle);
  }

  /** Starts the lifetime of a live reading whose job has ended. */
  release(key: string, reading: Reading): void {
    if (reading.kind === "live" && kept.peek(this.prefix + key) === reading) this.#keep(key, reading);
  }

  /** Drops what a write may have changed. Without one, it drops every live reading. */
  drop(write?: Call): void {
    const isTouched = write ? touchedBy(write) : ({ kind }: Reading) => kind === "live";
    this.version++;
    for (const [key, reading] of this.#underWay) if (isTouched(reading)) this.#underWay.delete(key);
    for (const [key, reading] of [...kept]) if (key.startsWith(this.prefix) && isTouched(reading)) kept.delete(key);
  }

  /** Drops every live reading if the journal no longer reads as it did the last time. */
  dropIfChanged(journalState: string): void {
    if (journalState !== this.#journalState) this.drop();
    this.#journalState = journalState;
  }

  #keep(key: string, reading: Reading): void {
    const isInUse = reading.kind === "live" && !reading.signal.aborted;
    kept.set(this.prefix + key, reading, { size: reading.bytes, ttl: isInUse ? 0 : LIFETIMES_MS[reading.kind] });
  }
}
