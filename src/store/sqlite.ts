import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { SqliteStatement } from "kysely";
import { LRUCache } from "lru-cache";
import { messageOf } from "../util/failure.ts";
import type { Driver, DriverClass, Statement } from "./sqlite-driver.ts";

const MOST_STATEMENTS = 100;
const LOCK_WAIT_MS = 10_000;
const CHECKPOINT_AFTER_MS = 1000;
const GIVES_ROWS = /^\s*(select|with|pragma)\b|\breturning\b/i;

/** Neither driver binds a boolean. */
const bindable = (value: unknown) => (typeof value === "boolean" ? Number(value) : value);

/** A SQLite file, or `:memory:`, in the shape that Kysely drives. */
export class SqliteConnection {
  readonly #Driver: DriverClass;
  readonly #file: string;
  #driver: Driver | undefined;
  #isClosed = false;
  #checkpoint: NodeJS.Timeout | undefined;
  // Kysely prepares a statement for each query, which costs more than running it.
  readonly #statements = new LRUCache<string, Statement>({
    max: MOST_STATEMENTS,
    memoMethod: (text) => this.#opened().prepare(text),
  });

  constructor(Driver: DriverClass, file: string) {
    if (file !== ":memory:" && !existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      // SQLite gives its journal files the mode of this one.
      writeFileSync(file, "", { flag: "a", mode: 0o600 });
    }
    this.#Driver = Driver;
    this.#file = file;
    this.#opened();
  }

  prepare(text: string): Omit<SqliteStatement, "iterate"> {
    const statement = this.#statements.memo(text);
    return {
      reader: GIVES_ROWS.test(text),
      all: (parameters) => this.#reopeningIfLocked(() => statement.all(...parameters.map(bindable))),
      run: (parameters) => {
        this.#checkpointSoon();
        return this.#reopeningIfLocked(() => statement.run(...parameters.map(bindable)));
      },
    };
  }

  /** From here on a commit costs one flush, and readers do not wait for a writer. */
  useWriteAheadLog(): void {
    this.#attempt("pragma journal_mode = wal");
  }

  /** Leaves everything in the one file. The last process to close also removes `-wal` and `-shm`. */
  close(): void {
    clearTimeout(this.#checkpoint);
    this.#attempt("pragma wal_checkpoint(truncate)");
    // Closing should be enough, but libsql keeps the file open until its statements are garbage collected.
    this.#attempt("pragma busy_timeout = 0; pragma journal_mode = delete");
    this.#disconnect();
    this.#isClosed = true;
  }

  #opened(): Driver {
    if (this.#isClosed) throw new Error("The database is closed.");
    if (!this.#driver) {
      this.#driver = new this.#Driver(this.#file);
      // FULL, because "sending" has to survive a power cut.
      this.#driver.exec(`pragma busy_timeout = ${LOCK_WAIT_MS}; pragma synchronous = full; pragma secure_delete = on`);
    }
    return this.#driver;
  }

  #disconnect(): void {
    this.#statements.clear();
    this.#driver?.close();
    this.#driver = undefined;
  }

  /** Hosts often kill a stdio server instead of stopping it, so writes do not stay in `-wal` until it closes. */
  #checkpointSoon(): void {
    this.#checkpoint ??= setTimeout(() => {
      this.#checkpoint = undefined;
      this.#attempt("pragma wal_checkpoint(passive)");
    }, CHECKPOINT_AFTER_MS).unref();
  }

  /** For upkeep that another process's lock can prevent. No data depends on it, and that process does the same. */
  #attempt(pragmas: string): void {
    try {
      this.#opened().exec(pragmas);
    } catch {}
  }

  /** libsql leaves a statement open when it has met a lock. Later writes would seem to succeed, and not be committed. */
  #reopeningIfLocked<Value>(execute: () => Value): Value {
    try {
      return execute();
    } catch (error) {
      if (messageOf(error).includes("database is locked")) this.#disconnect();
      throw error;
    }
  }
}
