import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { ANY_UUID, isUuid, tokenHandle, UUID_SOURCE } from "../util/ids.ts";
import type { JsonRecord } from "../util/json.ts";
import { memoised } from "../util/memoised.ts";
import { splitPath } from "../util/paths.ts";
import { mapStrings } from "../util/walk-json.ts";

export const HIDDEN = "<hidden>";

/** Whether Fabric has put asterisks in place of a secret, or of a part of it. */
export const isStarred = (value: unknown) => /\*{3}|^\*+$/.test(String(value));

const SECRET_NAME =
  /(auth|authentication|activation|access|api|integration|application|shared|licen[cs]e|provisioning|private|routing)_?(key|token)s?$|secret|passw(or)?d|pwd$/i;
// Names that are secret only inside a certain parent.
const SECRET_IN_PARENT =
  /^(keyDetails\/value|ntpAdvancedConfiguration\/key|sink\/uri|settings\/\w+Uri|vendorConfig\/.*|credential\/(?!type$|username$).*)$/i;
const PARENTS = new Set(["keyDetails", "ntpAdvancedConfiguration", "sink", "settings", "vendorConfig", "credential"]);
const TOKEN_FIELD = /^service_?token(_?uuid|_?id)?$/i;
const TOKEN_IN_ADDRESS = new RegExp(`(?:serviceTokens?|v4/tokens)[/:](${UUID_SOURCE})`, "gi");

// Replies repeat a few hundred field names, and a scan asks about each of them millions of times.
const kindOf = memoised((name) => (SECRET_NAME.test(name) ? "secret" : TOKEN_FIELD.test(name) ? "token" : "plain"));

function isSecret(name: string, parent: string): boolean {
  return kindOf(name) === "secret" || (PARENTS.has(parent) && SECRET_IN_PARENT.test(`${parent}/${name}`));
}

function namesIn(path: string): string[] {
  return splitPath(path).filter((step) => !/^(\d+|\*|-)$/.test(step));
}

/** Whether a property path (`/a/b` or `a.b`) leads to a secret, or to a list that can hold cloud keys. */
export function isSecretProperty(path: string): boolean {
  const names = namesIn(path);
  return names.some(
    (name, index) =>
      /^additionalInfo$/i.test(name) ||
      kindOf(name) === "secret" ||
      SECRET_IN_PARENT.test(`${names[index - 1]}/${name}`),
  );
}

/** Whether a property path leads to a service token's UUID, or to an address that holds it. */
export function isTokenProperty(path: string): boolean {
  const names = namesIn(path);
  return kindOf((/^(uuid|href)$/i.test(names.at(-1) ?? "") ? names.at(-2) : names.at(-1)) ?? "") === "token";
}

export function secretRefusal(property: string): Failure {
  return new Failure("refused_secret", `${quoted(property)} holds a secret, so it cannot be searched in this way.`, {
    next: "Secrets cannot be selected, filtered, sorted or grouped on. A service token is found by its whole handle or UUID.",
  });
}

/** A webhook's path and query are its credential. Its host says where data goes, so that stays. */
function hiddenAddress(address: string): string {
  return URL.canParse(address) ? `${new URL(address).protocol}//${new URL(address).host}/${HIDDEN}` : HIDDEN;
}

export interface Found {
  secrets: Set<string>;
  /** Service token UUIDs, in lower case. */
  tokens: Set<string>;
}

export const nothingFound = (): Found => ({ secrets: new Set(), tokens: new Set() });

const DESCRIBED = new Set(["value", "values", "previousValue"]);

/** In `{key, value}`, a patch or a filter, a sibling field says what the value is. */
function describedAs(record: JsonRecord): string[] | undefined {
  const label = record.path ?? record.property ?? record.key ?? record.name;
  return typeof label === "string" ? namesIn(label) : undefined;
}

function hide(value: unknown, name: string, parent: string, found: Found): unknown {
  if (typeof value === "object" && value !== null) {
    if (Array.isArray(value)) for (let i = 0; i < value.length; i++) value[i] = hide(value[i], name, parent, found);
    else hideInRecord(value as JsonRecord, parent === "vendorConfig" ? parent : name, found);
    return value;
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  if (value !== "" && isSecret(name, parent)) {
    found.secrets.add(String(value));
    return /uri$/i.test(name) ? hiddenAddress(String(value)) : HIDDEN;
  }
  if (typeof value === "string" && value.length >= 36) {
    if (kindOf(name === "uuid" ? parent : name) === "token" && isUuid(value)) found.tokens.add(value.toLowerCase());
    else if (value.includes("oken")) {
      for (const [, uuid = ""] of value.matchAll(TOKEN_IN_ADDRESS)) found.tokens.add(uuid.toLowerCase());
    }
  }
  return value;
}

function hideInRecord(record: JsonRecord, name: string, found: Found): void {
  const parent = record.type === "VC_TOKEN" || record.type === "EPL_TOKEN" ? "serviceToken" : name;
  for (const key in record) {
    const value = record[key];
    const names = DESCRIBED.has(key) && !isSecret(key, parent) ? describedAs(record) : undefined;
    const shown = hide(value, names?.at(-1) ?? key, names?.at(-2) ?? parent, found);
    if (shown !== value) record[key] = shown;
  }
}

/** Replaces these tokens' UUIDs in a text. Replies are full of other UUIDs, so a few are looked for by themselves. */
function handlesFor(tokens: Set<string>): (text: string) => string {
  const pattern = tokens.size <= 16 ? new RegExp([...tokens].join("|"), "gi") : ANY_UUID;
  const swap = (uuid: string) => (tokens.has(uuid.toLowerCase()) ? tokenHandle(uuid) : uuid);
  return (text) => text.replace(pattern, swap);
}

function putHandles(value: unknown, withHandles: (text: string) => string): unknown {
  if (typeof value === "string") return value.length < 36 ? value : withHandles(value);
  if (typeof value !== "object" || value === null) return value;
  const holder = value as JsonRecord;
  for (const key in holder) {
    const child = holder[key];
    const shown = putHandles(child, withHandles);
    if (shown !== child) holder[key] = shown;
  }
  return value;
}

/** Hides secrets and swaps service token UUIDs for handles. It changes `value`, since pages are large. */
export function maskInPlace(value: unknown, found = nothingFound()): unknown {
  const shown = hide(value, "", "", found);
  return found.tokens.size ? putHandles(shown, handlesFor(found.tokens)) : shown;
}

export function masked<T>(value: T, found = nothingFound()): T {
  return maskInPlace(structuredClone(value), found) as T;
}

export function secretsIn(value: unknown): Found {
  const found = nothingFound();
  masked(value, found);
  return found;
}

/** Also removes known secrets from free text: an error can quote what it was sent. */
export function scrubbed<T>(value: T, found: Found): T {
  const shown = masked(value, found);
  // Quoted as it was sent, a secret with a quote or a backslash in it has JSON's escapes.
  const spellings = [...found.secrets].flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const secrets = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return mapStrings(shown, (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)) as T;
}
