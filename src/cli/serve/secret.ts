import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomSecret } from "../../auth/random.ts";
import type { Database } from "../../store/database.ts";
import { UsageError } from "../../text/failure.ts";
import { dataDirOf } from "../data-dir.ts";
import { SETTINGS, type Settings } from "../settings.ts";

/** The operator's secret, or the one in the data folder, which the first start makes. */
export async function secretOf(settings: Settings, database: Database): Promise<string> {
  if (settings.secret) return settings.secret;
  const path = join(dataDirOf(settings), "secret.key");
  // Under the database's lock, so that two first starts agree on one key.
  return database.exclusively("secret", async () => {
    if (!existsSync(path)) writeFileSync(path, `${randomSecret()}\n`, { mode: 0o600, flag: "wx", flush: true });
    const secret = SETTINGS.secret.schema.safeParse(readFileSync(path, "utf8").trim());
    if (secret.success) return secret.data;
    throw new UsageError(`${path} holds no key. Restore it, or remove it and everyone signs in again.`);
  });
}
