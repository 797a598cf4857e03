import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure } from "../util/failure.ts";

export const KEY_FILE = "secret.key";
const MARKER_FILE = "store-created.txt";

export const holdsData = (file: string) => Boolean(statSync(file, { throwIfNoEntry: false })?.size);

/** Leaves a trace beside the database, so that its loss can be told from a first start. */
export function markCreated(file: string): void {
  const marker = join(dirname(file), MARKER_FILE);
  const text = `${basename(file)} was created in this folder. If it goes missing, the server says so and does not start an empty one.\n`;
  if (!existsSync(marker)) writeFileSync(marker, text, { mode: 0o600 });
}

/** Refuses to put an empty database in the place of one that has gone. */
export function assertNotLost(file: string): void {
  const folder = dirname(file);
  // Looked for before the database, since another process on its first start makes them after it.
  const traces = [MARKER_FILE, KEY_FILE, `${basename(file)}-wal`].filter((name) => holdsData(join(folder, name)));
  if (traces.length === 0 || holdsData(file)) return;
  const names = traces.join(" and ");
  throw new Failure(
    "store_missing",
    `${file} is missing or empty, though its folder still has ${names}. It held the journal of the changes that were sent.`,
    { next: `Restore it from a backup. To start again with an empty journal, move ${names} out of ${folder}.` },
  );
}

export function copiedWithoutLog(file: string): Failure {
  const message = `${file} has none of this server's tables. It may be a copy that was made without its -wal file, which held the data.`;
  return new Failure("store_missing", message, {
    next: `Put ${basename(file)}-wal back beside it, or restore a backup. To start again with an empty journal, move it out of its folder.`,
  });
}
