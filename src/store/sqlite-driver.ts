import { Failure } from "../util/failure.ts";

/** What `node:sqlite` and libsql have in common. Node 22.13 lacks what later ones add, such as `columns`. */
export interface Driver {
  exec(text: string): void;
  prepare(text: string): Statement;
  close(): void;
}

export interface Statement {
  all(...parameters: unknown[]): unknown[];
  run(...parameters: unknown[]): { changes: number | bigint; lastInsertRowid: number | bigint };
}

export type DriverClass = new (file: string) => Driver;

function nodeSqlite(): DriverClass | undefined {
  // Node 22 warns on loading it that it is experimental, and stderr is to be JSON lines only.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return (process.getBuiltinModule("node:sqlite") as { DatabaseSync: DriverClass } | undefined)?.DatabaseSync;
  } finally {
    process.emitWarning = emitWarning;
  }
}

async function libsql(): Promise<DriverClass> {
  const { default: Libsql } = await import("libsql").catch((cause) => {
    const message = `Node ${process.versions.node} has no SQLite of its own, and the optional package libsql did not load.`;
    throw new Failure("store_unavailable", message, { next: "Run the server on Node 22.13 or later.", cause });
  });
  return class implements Driver {
    readonly #database: InstanceType<typeof Libsql>;
    constructor(file: string) {
      this.#database = new Libsql(file);
    }
    exec = (text: string) => this.#database.exec(text);
    close = () => this.#database.close();
    prepare(text: string): Statement {
      const statement = this.#database.prepare(text);
      // As one list, since libsql takes a lone null for an object of named parameters.
      return { all: (...values) => statement.all(values), run: (...values) => statement.run(values) };
    }
  };
}

/** Node's own SQLite needs no native add-on, which some platforms lack and some hosts refuse. Node 20 has none. */
export async function sqliteDriver(): Promise<DriverClass> {
  return nodeSqlite() ?? libsql();
}
