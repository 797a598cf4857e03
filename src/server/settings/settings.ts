import type * as z from "zod";
import { didYouMean } from "../../util/did-you-mean.ts";
import { UsageError } from "../../util/failure.ts";
import { SETTING_NAMES, SETTINGS, type Setting, settingNamed } from "./declarations.ts";
import {
  type Environment,
  isSet,
  isUnfilled,
  pastingFault,
  settingMeantBy,
  spellingsOf,
  unquoted,
} from "./variables.ts";

type Declarations = typeof SETTINGS;
export type Settings = {
  -readonly [Key in keyof Declarations]:
    | z.output<Declarations[Key]["schema"]>
    | (Declarations[Key] extends { fallback: string } ? never : undefined);
} & {
  /** Practice mode, which keeps no file. */
  inMemory?: true;
};

/** The variable that gives a setting, in the first source that has one. */
export function variableFor({ names, verbatim }: Setting, ...sources: Environment[]) {
  for (const [rank, source] of sources.entries()) {
    const [name] = names.flatMap((known) => spellingsOf(known, source));
    const value = name && source[name];
    if (value) return { name, value: verbatim ? value.trim() : unquoted(value), rank };
  }
  return undefined;
}

function conflictsIn({ allowUnconfirmed, approval, sandbox, endpoint }: Settings): string[] {
  const conflicts = [];
  if (allowUnconfirmed && !["auto", "form"].includes(approval))
    conflicts.push(`EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS cannot be used with EQUINIX_MCP_APPROVAL=${approval}`);
  if (sandbox && endpoint) conflicts.push("EQUINIX_SANDBOX and EQUINIX_API_ENDPOINT are both set; keep one");
  return conflicts;
}

/** Reports misspelt and conflicting names. Ignoring a misspelt limit would leave the server without that limit. */
function wrongNames(sources: Environment[]): string[] {
  const isGiven = (name: string) =>
    sources.some((source) => settingNamed(name)?.names.some((known) => isSet(source[known])));
  return sources.flatMap((source) =>
    Object.entries(source).flatMap(([name, value]) => {
      if (!isSet(value)) return [];
      if (settingNamed(name)) {
        const [first = name] = spellingsOf(name.toUpperCase(), source);
        return /^EQUINIX_/i.test(name) && source[first] !== value ? `${first} and ${name} differ; keep one` : [];
      }
      if (/^EQUINIX_MCP_/i.test(name)) return `${name} is not a setting.${didYouMean(name, SETTING_NAMES)}`;
      // If the correct name is set too, the similar one belongs to another program.
      const meant = settingMeantBy(name, SETTING_NAMES);
      return meant && !isGiven(meant) ? `${name} is not a setting. Did you mean ${meant}?` : [];
    }),
  );
}

/** As in Terraform, where a variable is named for the id token, the usual one is not read. */
function declarationsFor(sources: Environment[]) {
  const named = variableFor(SETTINGS.subjectTokenVariable, ...sources)?.value;
  const names: Setting["names"] = named ? [named.toUpperCase()] : SETTINGS.subjectToken.names;
  return { ...SETTINGS, subjectToken: { ...SETTINGS.subjectToken, names } };
}

/** Each setting comes from the first source that gives it, under any of its names. */
export function parseSettings(...sources: Environment[]): Settings {
  const problems = wrongNames(sources);
  const declared = declarationsFor(sources);
  const values = Object.entries<Setting>(declared).map(([key, setting]) => {
    const given = variableFor(setting, ...sources);
    if (!given && setting.isLimit && sources.some((source) => isUnfilled(setting.names[0], source)))
      problems.push(`${setting.names[0]} holds a placeholder that was not filled in. Give the limit, or remove it`);
    const { name, value } = given ?? { name: setting.names[0], value: setting.fallback };
    if (value === undefined) return [key, undefined];
    const parsed = setting.schema.safeParse(value);
    const pasted = setting.verbatim ? undefined : pastingFault(value);
    const faults = pasted ? [pasted] : (parsed.error?.issues.map(({ message }) => message) ?? []);
    problems.push(...faults.map((fault) => `${name} ${fault}`));
    return [key, parsed.data];
  });
  const settings: Settings = Object.fromEntries(values);
  if (problems.length === 0) problems.push(...conflictsIn(settings));
  if (problems.length) throw new UsageError(problems.join("\n"));

  // A token is used in place of an id and secret, unless those come from an earlier source than the token.
  const rankOf = (setting: Setting) => variableFor(setting, ...sources)?.rank ?? Number.POSITIVE_INFINITY;
  const applicationRank = Math.max(rankOf(SETTINGS.clientId), rankOf(SETTINGS.clientSecret));
  if (applicationRank < rankOf(SETTINGS.token)) settings.token = undefined;
  // An id token is used in place of either, by the same rule.
  const exchangeRank = Math.min(rankOf(declared.subjectToken), rankOf(SETTINGS.subjectTokenVariable));
  if (Math.min(applicationRank, rankOf(SETTINGS.token)) < exchangeRank)
    Object.assign(settings, { subjectToken: undefined, subjectTokenVariable: undefined });
  return settings;
}
