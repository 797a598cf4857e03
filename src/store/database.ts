import { existsSync } from "node:fs";
import { Kysely, PostgresDialect, type SqliteDatabase, SqliteDialect, sql } from "kysely";
import { SqliteConnection } from "./sqlite.ts";
import { sqliteDriver } from "./sqlite-driver.ts";
import type { Tables } from "./tables.ts";

export type Db = Kysely<Tables>;

/** Where the data is: a PostgreSQL URL, a SQLite file, or SQLite in memory. */
export type Location = { url: string } | { file: string } | "memory";

export interface Database {
  db: Db;
  /** Runs `work` in a transaction that no other holder of `lock`, in any process, runs beside. Use only the `db` it is given. */
  exclusively<T>(lock: string, work: (db: Db) => Promise<T>): Promise<T>;
  /** Sets the database up for use, once its tables exist. */
  ready?(): void;
  close(): Promise<void>;
}

async function connectSqlite(file: string): Promise<Database> {
  const connection = new SqliteConnection(await sqliteDriver(), file);
  const db: Db = new Kysely({ dialect: new SqliteDialect({ database: connection as unknown as SqliteDatabase }) });
  return {
    db,
    exclusively: (_lock, work) =>
      db.connection().execute(async (held) => {
        // SQLite would go on writing to a file that was deleted while it was open, and all of it would be lost.
        if (file !== ":memory:" && !existsSync(file)) throw new Error(`${file} has been moved or deleted.`);
        // A plain `begin` takes the write lock only at the first write, too late for read-then-write.
        await sql`begin immediate`.execute(held);
        try {
          const result = await work(held);
          await sql`commit`.execute(held);
          return result;
        } catch (error) {
          // Some errors end the transaction themselves, and then there is nothing to roll back.
          await sql`rollback`.execute(held).catch(() => {});
          throw error;
        }
      }),
    ready: () => connection.useWriteAheadLog(),
    close: () => db.destroy(),
  };
}

async function connectPostgres(url: string): Promise<Database> {
  const { default: pg } = await import("pg");
  const types = new pg.TypeOverrides();
  // Times are milliseconds in bigint columns, well inside a double's exact range.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: 5000,
    query_timeout: 10_000,
    // Only in pipeline mode does pg drop a connection whose query timed out, instead of handing it out again.
    pipeline: true,
  });
  // A lost connection fails the query that is using it, and the pool opens another. Unheard, it would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const db: Db = new Kysely({ dialect: new PostgresDialect({ pool }) });
  return {
    db,
    exclusively: (lock, work) =>
      db.transaction().execute(async (transaction) => {
        await sql`select pg_advisory_xact_lock(hashtext(${lock}))`.execute(transaction);
        return work(transaction);
      }),
    close: () => db.destroy(),
  };
}

export function connect(location: Location): Promise<Database> {
  if (location === "memory") return connectSqlite(":memory:");
  return "url" in location ? connectPostgres(location.url) : connectSqlite(location.file);
}
