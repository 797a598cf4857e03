import { sha256 } from "../util/hash.ts";
import type { Db } from "./database.ts";

/** Passes a message from the replica that received it to the one that is waiting for it. */
export class Mailbox {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Opens a slot, empty unless a message is given. A slot that is already open is left as it is. */
  async open(key: string, lifetimeMs: number, message: string | null = null): Promise<void> {
    await this.#db
      .insertInto("relayed")
      .values({ key_hash: sha256(key), message, expires_at: Date.now() + lifetimeMs })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Only the first message for an open slot is kept. */
  async fill(key: string, message: string): Promise<void> {
    await this.#db
      .updateTable("relayed")
      .set({ message })
      .where("key_hash", "=", sha256(key))
      .where("message", "is", null)
      .where("expires_at", ">", Date.now())
      .execute();
  }

  /** The message in each slot, all read at one moment. */
  async read(keys: string[]): Promise<(string | undefined)[]> {
    const hashes = keys.map(sha256);
    const rows = await this.#db.selectFrom("relayed").selectAll().where("key_hash", "in", hashes).execute();
    return hashes.map((hash) => rows.find((row) => row.key_hash === hash)?.message ?? undefined);
  }

  async sweep(): Promise<void> {
    await this.#db.deleteFrom("relayed").where("expires_at", "<=", Date.now()).execute();
  }
}
