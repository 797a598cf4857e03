import { addressesByPerson, nameOf, type Person } from "../../auth/people.ts";
import type { JournalEntry } from "../../broker/journal/entry.ts";
import { lineOfEntry } from "../../broker/journal/history.ts";
import { Journal } from "../../broker/journal/journal.ts";
import { notesForModel } from "../../broker/plan/brief.ts";
import { databaseLocation } from "../../server/data-dir.ts";
import type { Settings } from "../../server/settings/settings.ts";
import type { Database } from "../../store/database.ts";
import { openDatabase } from "../../store/open.ts";
import { quoted, visible } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { alignedLines } from "../aligned-lines.ts";
import { askedLines } from "../asked-lines.ts";
import { loadSettings, parseFlags, SETTING_FLAGS, wholeFlag } from "../invocation.ts";

const FLAGS = {
  "env-file": SETTING_FLAGS["env-file"],
  limit: { type: "string" },
  json: { type: "boolean" },
  asked: { type: "boolean" },
} as const;

type NamedEntry = JournalEntry & Person;

async function entriesIn(journal: Journal, changeId: string | undefined, limit: number): Promise<JournalEntry[]> {
  if (!changeId) return journal.list("everyone", { limit });
  const entry = await journal.get("everyone", changeId);
  return entry ? [entry, ...(await journal.stepsOf(entry)).reverse()] : [];
}

async function fromStore<T>(settings: Settings, read: (database: Database) => Promise<T>): Promise<T> {
  const database = await openDatabase(databaseLocation(settings), { mustExist: true });
  return read(database).finally(() => database.close());
}

async function readEntries(database: Database, changeId: string | undefined, limit: number): Promise<NamedEntry[]> {
  const addresses = await addressesByPerson(database.db);
  const entries = await entriesIn(new Journal(database), changeId, limit);
  return entries.map((entry) => ({ ...entry, address: addresses.get(entry.person) }));
}

function inFull(entry: NamedEntry) {
  const { person, address, endpoint } = entry;
  const { human, request, price, result, problem, steps, recipe } = entry.record;
  return {
    ...lineOfEntry(entry),
    person,
    address,
    endpoint,
    human_confirmation: human,
    request,
    price,
    result,
    problem,
    recipe: recipe && { name: recipe.name, ...notesForModel(recipe) },
    steps,
  };
}

function table(entries: NamedEntry[]): string[] {
  const rows = entries.map((entry) => {
    const { at, change_id, state, change_type, uuid = "-", target } = lineOfEntry(entry);
    const sent = at.replace(/\.\d+/, "");
    return [sent, change_id, state, change_type, nameOf(entry), new URL(entry.endpoint).host, uuid, target];
  });
  return alignedLines([["SENT", "CHANGE", "STATE", "TYPE", "PERSON", "ENDPOINT", "RESOURCE", "TARGET"], ...rows]);
}

const print = (lines: string[]) => void process.stdout.write(lines.map((line) => `${visible(line)}\n`).join(""));

/** Reads the store and never calls Fabric. Whoever can run it can read the store anyway, so it lists everyone's changes. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseFlags(args, FLAGS, 1);
  const [changeId] = positionals;
  const settings = await loadSettings(values);
  const limit = wholeFlag("limit", values.limit, 1_000_000) ?? 50;
  if (values.asked && changeId)
    throw new Failure("invalid_arguments", "--asked lists every question, and takes no change id.");
  if (values.asked)
    return print(await fromStore(settings, (database) => askedLines(database, limit, values.json === true)));
  const entries = await fromStore(settings, (database) => readEntries(database, changeId, limit));
  if (changeId && entries.length === 0)
    throw new Failure("not_found", `The journal has no change ${quoted(changeId)}.`);

  let lines = entries.length ? table(entries) : ["No change has been sent."];
  if (values.json) lines = entries.map((entry) => JSON.stringify(inFull(entry)));
  else if (changeId) lines = entries.flatMap((entry) => JSON.stringify(inFull(entry), null, 2).split("\n"));
  print(lines);
}
