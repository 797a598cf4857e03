// The rules for a variable's name and value that the environment and the env file share.
import { homedir } from "node:os";
import { distance } from "fastest-levenshtein";
import { hasHiddenCharacter } from "../../util/escape.ts";

export type Environment = Record<string, string | undefined>;

// Without braces, only what reads as a variable's name counts, since a real secret can start with `$` or `%`.
const NAME = String.raw`(?:[A-Z]{1,20}\d?(?:_[A-Z\d]+)*|[a-z]+(?:_[a-z]+)+)`;
const BRACED = String.raw`\$\{\{[^{}]*\}\}|\$\{[A-Za-z_][^{}]*\}|\{\{\s*[\w.:-]+\s*\}\}|\{(?:env|file):[^{}]+\}`;
const PLACEHOLDER = String.raw`(?:${BRACED}|\$[Ee]nv:\w+|\$\(${NAME}\)|\$${NAME}|%${NAME}%)`;

const WHOLE = new RegExp(`^${PLACEHOLDER}$`);
const IN_ADDRESS = new RegExp(String.raw`${BRACED}|^${PLACEHOLDER}[/\\]`);

/** Whether the text is a reference that a host or a shell was meant to fill in, such as `${TOKEN}` or `%TOKEN%`. */
export const isPlaceholder = (text: string) => WHOLE.test(text.trim());

/** Whether a path or a URL has such a reference as one of its parts. */
export const holdsPlaceholder = (text: string) => IN_ADDRESS.test(text);

/** Docker's env files and Windows' `set` pass on the quotes that a shell would remove. */
export const unquoted = (value: string) =>
  value.trim().replace(/^(["'])((?:(?!\1).)*)\1$/s, (_, __, inner) => inner.trim());

/** Hosts pass an unset variable as an empty one, or as the placeholder that they had nothing to fill with. */
export const isSet = (value = "") => unquoted(value) !== "" && !isPlaceholder(unquoted(value));

export const isUnfilled = (name: string, environment: Environment) =>
  Object.entries(environment).some(
    ([written, value = ""]) => written.toUpperCase() === name && isPlaceholder(unquoted(value)),
  );

export const withHome = (path: string) => path.replace(/^~(?=[/\\]|$)/, homedir);

/** The name as it is spelt in `environment`, once for each letter case that has a value. The first one counts. */
export function spellingsOf(name: string, environment: Environment): string[] {
  // Where both are set, curl and Node take `https_proxy` before `HTTPS_PROXY`.
  const preferred = name.endsWith("_PROXY") ? name.toLowerCase() : name;
  return Object.keys(environment)
    .filter((written) => written.toUpperCase() === name && isSet(environment[written]))
    .sort((a, b) => Number(b === preferred) - Number(a === preferred));
}

/** The setting that a name is a misspelling of. Only EQUINIX_ names are matched, so GOPROXY is not taken for NO_PROXY. */
export function settingMeantBy(name: string, known: string[]): string | undefined {
  const typed = name.toUpperCase();
  if (known.includes(typed)) return undefined;
  return known.find(
    (ours) => ours.startsWith("EQUINIX_") && (distance(typed, ours) <= 2 || typed === ours.replace("_MCP", "")),
  );
}

/** What copying from a document or a web page has left in a value. */
export function pastingFault(value: string): string | undefined {
  if (/^[“”„‘’]/.test(value)) return "starts with a curly quote";
  return hasHiddenCharacter(value.replace(/[\t\r\n]/g, " ")) ? "holds an invisible character" : undefined;
}
