import { Failure, messageOf } from "../text/failure.ts";
import { connect, type Database, type Location } from "./database.ts";
import { MIGRATIONS } from "./migrations/index.ts";

function migrate(database: Database): Promise<void> {
  return database.exclusively("schema", async (db) => {
    await db.schema
      .createTable("schema_version")
      .ifNotExists()
      .addColumn("version", "integer", (column) => column.primaryKey())
      .execute();
    const version = (await db.selectFrom("schema_version").select("version").execute()).length;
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

/** Opens a database and brings it to this release's format. Several processes may do so at once. */
export async function openDatabase(location: Location): Promise<Database> {
  let database: Database | undefined;
  try {
    database = await connect(location);
    await migrate(database);
    return database;
  } catch (error) {
    await database?.close();
    if (error instanceof Failure) throw error;
    const place = typeof location === "object" && "file" in location ? location.file : "the database";
    throw new Failure("store_unavailable", `Cannot open ${place}: ${messageOf(error)}`, {
      next: "The operator should check EQUINIX_MCP_DATA_DIR or EQUINIX_MCP_DATABASE_URL.",
    });
  }
}
