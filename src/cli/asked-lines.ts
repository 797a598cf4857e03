import { addressesByPerson, nameOf } from "../auth/people.ts";
import { Journal } from "../broker/journal/journal.ts";
import { AuditTrail } from "../broker/trail/audit-trail.ts";
import { SENT_OUTCOMES } from "../broker/trail/listing.ts";
import type { Database } from "../store/database.ts";
import { alignedLines } from "./aligned-lines.ts";

/** Everyone's audit trail for `journal --asked`, newest first, with what became of each change. */
export async function askedLines(database: Database, limit: number, asJson: boolean): Promise<string[]> {
  const journal = new Journal(database);
  const addresses = await addressesByPerson(database.db);
  const rows = [];
  for (const question of await new AuditTrail(database.db, console).latest(limit)) {
    const { changeId, askedAt, person, endpoint, state, answer, summary } = question;
    const entry = await journal.get("everyone", changeId);
    const outcome = entry ? SENT_OUTCOMES[entry.state] : state;
    const who = { person, address: addresses.get(person), endpoint };
    rows.push({ change_id: changeId, at: new Date(askedAt).toISOString(), ...who, outcome, answer, shown: summary });
  }
  if (asJson) return rows.map((row) => JSON.stringify(row));
  if (rows.length === 0) return ["Nobody has been asked about a change."];
  const cells = rows.map((row) => [
    row.at.replace(/\.\d+/, ""),
    row.change_id,
    row.outcome,
    nameOf(row),
    row.shown.title,
  ]);
  return alignedLines([["ASKED", "CHANGE", "OUTCOME", "PERSON", "WHAT"], ...cells]);
}
