import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CredentialVault } from "../../auth/credentials.ts";
import { randomSecret } from "../../auth/random.ts";
import { KEY_FILE } from "../../store/data-folder.ts";
import type { Database, Db } from "../../store/database.ts";
import { UsageError } from "../../util/failure.ts";
import type { Log } from "../../util/log.ts";
import { dataDirOf } from "../data-dir.ts";
import { SETTINGS } from "../settings/declarations.ts";
import type { Settings } from "../settings/settings.ts";

const HOW_TO_GO_ON =
  "Restore it, or set EQUINIX_MCP_SECRET to the secret that was in use. To go on with a new key, write one there (openssl rand -base64 32): the journal is kept, and everyone signs in again.";

async function holdsSealedData(db: Db): Promise<boolean> {
  for (const table of ["credentials", "oauth_records", "proposals"] as const)
    if (await db.selectFrom(table).selectAll().limit(1).executeTakeFirst()) return true;
  return false;
}

/** The operator's secret, or the one in the data folder, which the first start makes. */
export async function secretOf(settings: Settings, database: Database): Promise<string> {
  if (settings.secret) return settings.secret;
  const path = join(dataDirOf(settings), KEY_FILE);
  // Under the database's lock, so that two first starts agree on one key.
  return database.exclusively("secret", async (db) => {
    if (!existsSync(path)) {
      if (await holdsSealedData(db))
        throw new UsageError(`${path} is missing, and the database holds sign-ins that need it. ${HOW_TO_GO_ON}`);
      writeFileSync(path, `${randomSecret()}\n`, { mode: 0o600, flag: "wx", flush: true });
    }
    const secret = SETTINGS.secret.schema.safeParse(readFileSync(path, "utf8").trim());
    if (secret.success) return secret.data;
    throw new UsageError(`${path} holds no key. ${HOW_TO_GO_ON}`);
  });
}

/** Another secret is how an operator signs everyone out, so the server starts, and says what that has done. */
export async function reportChangedSecret({ db }: Database, vault: CredentialVault, log: Log): Promise<void> {
  const newest = await db
    .selectFrom("grants")
    .innerJoin("credentials", "credentials.id", "grants.credential_id")
    .select(["person", "credential_id", "sealed"])
    .where("expires_at", ">", Date.now())
    .orderBy("created_at", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!newest || vault.open(newest)) return;
  log.error(
    `The stored credentials were sealed with another secret, or for another EQUINIX_API_ENDPOINT, so everyone has to sign in again. If that was not meant, put back the earlier EQUINIX_MCP_SECRET or ${KEY_FILE} and restart: nothing has been erased.`,
  );
}
