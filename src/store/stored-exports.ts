import { randomUUID } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import { Failure } from "../util/failure.ts";
import type { Database, Db } from "./database.ts";
import type { Sealer } from "./sealer.ts";

export const EXPORT_LIMITS = {
  keptMs: 3_600_000,
  /** For each person. Their oldest files make way for a new one. */
  files: 20,
  bytes: 250_000_000,
  /** For each person on each replica, since an export holds its rows in memory while it is read. */
  underWay: 3,
};

// Room for a usual part in one buffer. Joining several doubles what a download leaves to the garbage collector.
const INFLATING = { chunkSize: 72 * 1024 };

interface NewExport {
  mediaType: string;
  chunks: AsyncIterable<string>;
  name(): string;
}

const ownerOf = (person: string, id: string, position: number) => JSON.stringify(["export", person, id, position]);

async function remove(db: Db, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await db.deleteFrom("exports").where("export_id", "in", ids).execute();
  await db.deleteFrom("export_parts").where("export_id", "in", ids).execute();
}

/** The files that a remote server keeps for download, in sealed parts. A file is listed once all its parts are there. */
export class StoredExports {
  readonly #database: Database;
  readonly #sealer: Sealer;
  readonly #underWay = new Map<string, string>();

  constructor(database: Database, sealer: Sealer) {
    this.#database = database;
    this.#sealer = sealer;
  }

  async save(person: string, { mediaType, chunks, name }: NewExport) {
    if ([...this.#underWay.values()].filter((owner) => owner === person).length >= EXPORT_LIMITS.underWay)
      throw new Failure("too_many_requests", `You already have ${EXPORT_LIMITS.underWay} exports under way.`, {
        next: "Follow their cursors until one has ended, or try again in two minutes.",
      });
    const id = randomUUID();
    this.#underWay.set(id, person);
    try {
      const size = await this.#writeParts(person, id, chunks);
      const expiresAt = Date.now() + EXPORT_LIMITS.keptMs;
      await this.#database.exclusively(`exports ${person}`, async (db) => {
        await this.#makeRoom(db, person, size.bytes);
        const row = { export_id: id, person, name: name(), media_type: mediaType, ...size, expires_at: expiresAt };
        await db.insertInto("exports").values(row).execute();
      });
      return { id, expiresAt };
    } catch (error) {
      // If the database is what failed, the sweep removes the parts later.
      await remove(this.#database.db, [id]).catch(() => {});
      throw error;
    } finally {
      this.#underWay.delete(id);
    }
  }

  /** Nothing for a file that has expired, is somebody else's, or was sealed with another secret. */
  async open(person: string, id: string) {
    const file = await this.#database.db
      .selectFrom("exports")
      .selectAll()
      .where("export_id", "=", id)
      .where("person", "=", person)
      .where("expires_at", ">", Date.now())
      .executeTakeFirst();
    if (!file || !(await this.#partOf(person, id, 0))) return undefined;
    return {
      name: file.name,
      mediaType: file.media_type,
      bytes: file.bytes,
      parts: this.#parts(person, id, file.parts),
    };
  }

  async sweep(): Promise<void> {
    const { db } = this.#database;
    await db.deleteFrom("exports").where("expires_at", "<=", Date.now()).execute();
    // A recent part with no file may be one that another replica is still writing.
    await db
      .deleteFrom("export_parts")
      .where("written_at", "<=", Date.now() - EXPORT_LIMITS.keptMs)
      .where("export_id", "not in", db.selectFrom("exports").select("export_id"))
      .execute();
  }

  async #writeParts(person: string, id: string, chunks: AsyncIterable<string>) {
    let [bytes, parts] = [0, 0];
    for await (const chunk of chunks) {
      bytes += Buffer.byteLength(chunk);
      if (bytes > EXPORT_LIMITS.bytes)
        throw new Failure("export_failed", `No file was made: it would be over ${EXPORT_LIMITS.bytes / 1e6} MB.`, {
          next: "Export fewer rows or columns at a time.",
        });
      const position = parts++;
      const sealed = this.#sealer.seal(deflateSync(chunk).toString("base64"), ownerOf(person, id, position));
      const row = { export_id: id, position, sealed, written_at: Date.now() };
      await this.#database.db.insertInto("export_parts").values(row).execute();
    }
    return { bytes, parts };
  }

  async #makeRoom(db: Db, person: string, bytes: number): Promise<void> {
    const own = db.selectFrom("exports").select(["export_id", "bytes"]).where("person", "=", person);
    const oldest: string[] = [];
    let [files, total] = [1, bytes];
    for (const file of await own.orderBy("expires_at", "desc").execute()) {
      [files, total] = [files + 1, total + file.bytes];
      if (files > EXPORT_LIMITS.files || total > EXPORT_LIMITS.bytes) oldest.push(file.export_id);
    }
    await remove(db, oldest);
  }

  async #partOf(person: string, id: string, position: number): Promise<Buffer | undefined> {
    const part = await this.#database.db
      .selectFrom("export_parts")
      .select("sealed")
      .where("export_id", "=", id)
      .where("position", "=", position)
      .executeTakeFirst();
    const packed = part && this.#sealer.open<string>(part.sealed, ownerOf(person, id, position));
    return packed ? inflateSync(Buffer.from(packed, "base64"), INFLATING) : undefined;
  }

  async *#parts(person: string, id: string, count: number): AsyncGenerator<Buffer> {
    for (let position = 0; position < count; position++) {
      const part = await this.#partOf(person, id, position);
      if (!part) throw new Error(`Part ${position} of an export is missing or damaged.`);
      yield part;
    }
  }
}
