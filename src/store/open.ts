import { Failure, messageOf } from "../util/failure.ts";
import { assertNotLost, copiedWithoutLog, holdsData, markCreated } from "./data-folder.ts";
import { connect, type Database, type Location } from "./database.ts";
import { MIGRATIONS } from "./migrations/index.ts";

/** With `ifEmpty`, a database that has no format yet is left as it is, and that is thrown. */
function migrate(database: Database, ifEmpty: Failure | undefined): Promise<void> {
  return database.exclusively("schema", async (db) => {
    await db.schema
      .createTable("schema_version")
      .ifNotExists()
      .addColumn("version", "integer", (column) => column.primaryKey())
      .execute();
    const version = (await db.selectFrom("schema_version").select("version").execute()).length;
    if (version === 0 && ifEmpty) throw ifEmpty;
    if (version > MIGRATIONS.length) {
      const message = `The database has format ${version}, from a newer release; this one knows up to ${MIGRATIONS.length}. It was left as it is.`;
      throw new Failure("newer_database", message, { next: "Upgrade equinix-fabric-mcp." });
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      await migration(db);
      await db
        .insertInto("schema_version")
        .values({ version: index + 1 })
        .execute();
    }
  });
}

function noJournalAt(place: string): Failure {
  return new Failure("store_missing", `There is no journal in ${place}, so it cannot say which changes were sent.`, {
    next: "A server makes one when it is first needed. If yours has sent changes, give this command the same EQUINIX_MCP_DATA_DIR, EQUINIX_MCP_DATABASE_URL or --env-file.",
  });
}

/**
 * Opens a database and brings it to this release's format. Several processes may do so at once.
 * Only a first start makes an empty one, and with `mustExist` not even that.
 */
export async function openDatabase(location: Location, { mustExist = false } = {}): Promise<Database> {
  const file = typeof location === "object" && "file" in location ? location.file : undefined;
  const place = file ?? "the database";
  let database: Database | undefined;
  try {
    let ifEmpty = mustExist ? noJournalAt(place) : undefined;
    if (file) {
      assertNotLost(file);
      // The first thing that is ever written to the file is its tables.
      if (holdsData(file)) ifEmpty = copiedWithoutLog(file);
      else if (ifEmpty) throw ifEmpty;
    }
    database = await connect(location);
    await migrate(database, ifEmpty);
    database.ready?.();
    if (file) markCreated(file);
    return database;
  } catch (error) {
    await database?.close();
    if (error instanceof Failure) throw error;
    throw new Failure("store_unavailable", `Cannot open ${place}: ${messageOf(error)}`, {
      next: "The operator should check EQUINIX_MCP_DATA_DIR or EQUINIX_MCP_DATABASE_URL.",
    });
  }
}
