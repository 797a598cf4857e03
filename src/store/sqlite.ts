import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "libsql";
import { LRUCache } from "lru-cache";
import { at } from "../text/json.ts";

const MOST_STATEMENTS = 100;

function open(file: string) {
  const connection = new Sqlite(file);
  // FULL, because "sending" has to survive a power cut.
  connection.exec(
    "pragma busy_timeout = 10000; pragma journal_mode = wal; pragma synchronous = full; pragma secure_delete = on",
  );
  // Kysely prepares a statement for each query, which costs more than running it.
  const statements = new LRUCache({ max: MOST_STATEMENTS, memoMethod: (text: string) => connection.prepare(text) });
  return { connection, statements };
}

/** A SQLite file, or `:memory:`, in the shape that Kysely drives. */
export class SqliteConnection {
  readonly #file: string;
  #current: ReturnType<typeof open> | undefined;

  constructor(file: string) {
    if (file !== ":memory:") {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      // SQLite gives its journal files the mode of this one.
      closeSync(openSync(file, "a", 0o600));
    }
    this.#file = file;
    this.#current = open(file);
  }

  get inTransaction(): boolean {
    return this.#current?.connection.inTransaction ?? false;
  }

  prepare(text: string) {
    this.#current ??= open(this.#file);
    const statement = this.#current.statements.memo(text);
    return {
      reader: statement.reader,
      all: (parameters: unknown[]) => this.#closingIfBusy(() => statement.all(parameters)),
      run: (parameters: unknown[]) => this.#closingIfBusy(() => statement.run(parameters)),
    };
  }

  close(): void {
    this.#current?.connection.close();
    this.#current = undefined;
  }

  /** libsql leaves a statement open when it has met a lock. Later writes would seem to succeed, and not be committed. */
  #closingIfBusy<Value>(execute: () => Value): Value {
    try {
      return execute();
    } catch (error) {
      if (String(at(error, "code")).startsWith("SQLITE_BUSY")) this.close();
      throw error;
    }
  }
}
