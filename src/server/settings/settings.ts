import * as z from "zod";
import { LEVELS } from "../../policy/access.ts";
import { TOOLSET_NAMES } from "../../policy/toolsets.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { UsageError } from "../../util/failure.ts";
import { holdsPlaceholder } from "./placeholder.ts";
import {
  type Environment,
  isSet,
  isUnfilled,
  pastingFault,
  settingMeantBy,
  spellingsOf,
  unquoted,
  withHome,
} from "./variables.ts";

export interface Setting {
  /** The first is the usual name. The others are what Equinix's own tools read. */
  names: [string, ...string[]];
  schema: z.ZodType<unknown, string>;
  /** The default, as it would be typed. */
  fallback?: string;
  /** What the docs say of a setting that has no `fallback`. */
  unset?: string;
  secret?: boolean;
  /** Leaving it unset allows more, so a placeholder in its place stops the start. */
  isLimit?: boolean;
  /** Stored data depends on every character of it, so quotes around it are kept. */
  verbatim?: boolean;
  meaning: string;
}

const text = z.string();
const list = text
  .transform((value) => value.split(/[\s,;]+/).filter(Boolean))
  .refine((items) => items.length > 0, "names nothing");
const path = text
  .refine(
    (value) => !holdsPlaceholder(value),
    "holds a variable that was not filled in. Write the path out, or start it with ~",
  )
  .transform(withHome);
const flag = z.stringbool({ error: "must be true or false" });
const whole = (least: number, most: number) =>
  text
    .refine(
      (value) => /^\d+$/.test(value) && +value >= least && +value <= most,
      `must be a whole number from ${least} to ${most}`,
    )
    .transform(Number);
const oneOf = <const Choice extends string>(choices: readonly Choice[]) =>
  text.transform((value, context) => {
    const choice = choices.find((known) => known.toLowerCase() === value.toLowerCase());
    if (!choice) context.addIssue(`must be one of ${choices.join(", ")}`);
    return choice ?? z.NEVER;
  });

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/.test(hostname);
}

const secureOrigin = text.transform((value, context) => {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname)))) {
    context.addIssue("must be an https URL (plain http only on loopback)");
  } else if (url.href !== `${url.origin}/`) context.addIssue(`must be an origin alone, such as ${url.origin}`);
  return url?.origin ?? z.NEVER;
});

const toolsets = list.transform((names, context) => {
  const expanded = names.flatMap((name) => {
    const members = TOOLSET_NAMES.get(name.toLowerCase());
    if (!members)
      context.addIssue(`names the unknown toolset ${quoted(name)}.${didYouMean(name, TOOLSET_NAMES.keys())}`);
    return members ?? [];
  });
  return new Set(expanded);
});

const money = text
  .regex(
    /^\d+(\.\d{1,2})?\s*[A-Za-z]{3}$/,
    "must be an amount with no thousands separator, then a currency, such as 2000 USD",
  )
  .transform((value) => ({ amount: value.slice(0, -3).trim(), currency: value.slice(-3).toUpperCase() }));

const ADDRESS_OR_RANGE = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
const addressRanges = list.refine(
  (ranges) => ranges.every((range) => ADDRESS_OR_RANGE.safeParse(range).success),
  "must be IP addresses or CIDR ranges, such as 10.0.0.0/8",
);

const HOUR_MS = 3_600_000;

/** Every setting, once. The parser and docs/settings.md both come from this. */
export const SETTINGS = {
  clientId: {
    names: ["EQUINIX_API_CLIENTID", "EQUINIX_CLIENT_ID", "EQUINIX_ACCESS_KEY"],
    schema: text,
    meaning: "The client id of an Equinix API application. Stdio only.",
  },
  clientSecret: {
    names: ["EQUINIX_API_CLIENTSECRET", "EQUINIX_CLIENT_SECRET", "EQUINIX_SECRET_KEY"],
    schema: text,
    secret: true,
    meaning: "Its client secret.",
  },
  token: {
    names: ["EQUINIX_API_TOKEN"],
    schema: text.regex(/^[\x21-\x7e]+$/, "must be the token alone, with no spaces"),
    secret: true,
    meaning: "A ready access token, used in place of the id and secret. It is not renewed.",
  },
  endpoint: {
    names: ["EQUINIX_API_ENDPOINT"],
    schema: secureOrigin,
    unset: "`https://api.equinix.com`",
    meaning: "Where the API is. Plain http only on loopback.",
  },
  sandbox: {
    names: ["EQUINIX_SANDBOX"],
    schema: flag,
    fallback: "false",
    meaning: "Use `https://sandboxapi.equinix.com`, which has its own credentials.",
  },
  httpsProxy: {
    names: ["HTTPS_PROXY"],
    schema: text,
    secret: true,
    meaning:
      "The [proxy](installing.md#behind-a-company-proxy) for reaching Equinix: `host:port`, or `http://user:password@host:port`.",
  },
  httpProxy: {
    names: ["HTTP_PROXY"],
    schema: text,
    secret: true,
    meaning: "The proxy, where `HTTPS_PROXY` is not set.",
  },
  noProxy: {
    names: ["NO_PROXY"],
    schema: text,
    meaning: "Hosts and domains that are reached without the proxy, separated by commas, or `*` for all.",
  },
  extraCaCerts: {
    names: ["NODE_EXTRA_CA_CERTS"],
    schema: path,
    meaning:
      "A PEM file of more certificate authorities to trust on the way to Equinix, for a network that inspects TLS.",
  },
  apiTimeoutMs: {
    names: ["EQUINIX_MCP_API_TIMEOUT_MS"],
    schema: whole(100, 600_000),
    fallback: "30000",
    meaning: "How long one request may take, from connecting to the last byte of the reply.",
  },
  concurrency: {
    names: ["EQUINIX_MCP_CONCURRENCY"],
    schema: whole(1, 256),
    fallback: "8",
    meaning: "The most reads in flight for one account. It is lowered for a while after a 429.",
  },
  toolsets: {
    names: ["EQUINIX_MCP_TOOLSETS"],
    schema: toolsets,
    fallback: "default",
    meaning: "The [toolsets](tools.md) to switch on, separated by commas. Also `--toolsets`.",
  },
  level: {
    names: ["EQUINIX_MCP_LEVEL"],
    isLimit: true,
    schema: oneOf(LEVELS),
    fallback: "fabricManager",
    meaning: "The highest permission level: `fabricViewer`, `fabricOperator` or `fabricManager`. On stdio, the level.",
  },
  approval: {
    names: ["EQUINIX_MCP_APPROVAL"],
    schema: oneOf(["auto", "form", "browser", "form-or-browser"]),
    fallback: "auto",
    meaning:
      "Where a person [approves a change](broker.md#approving-in-a-browser): `auto` (a form, or the browser for a host that clips forms), `form`, `browser`, or `form-or-browser`.",
  },
  browser: {
    names: ["BROWSER"],
    schema: text.transform(withHome),
    unset: "the default browser",
    meaning: "Stdio: the one program (on macOS, the application) that opens a review page.",
  },
  elicitTimeoutMs: {
    names: ["EQUINIX_MCP_ELICIT_TIMEOUT_MS"],
    schema: whole(100, HOUR_MS),
    fallback: "300000",
    meaning: "How long a form waits for a person.",
  },
  allowUnconfirmed: {
    names: ["EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS"],
    schema: flag,
    fallback: "false",
    meaning:
      "Execute without asking for a client that cannot show a form. Refused by `serve` and with browser approval.",
  },
  pricingTimeoutMs: {
    names: ["EQUINIX_MCP_PRICING_TIMEOUT_MS"],
    schema: whole(1, HOUR_MS),
    fallback: "20000",
    meaning: "How long one call waits for live prices.",
  },
  rateCard: {
    names: ["EQUINIX_MCP_RATE_CARD"],
    schema: path,
    meaning: "A YAML file of [your own prices](pricing.md), used where Fabric gives none.",
  },
  projects: {
    names: ["EQUINIX_MCP_PROJECTS"],
    isLimit: true,
    schema: list
      .refine(
        (ids) => ids.every((id) => /^(\d+|[0-9a-f]+(-[0-9a-f]+)+)$/i.test(id)),
        "must be project ids (UUIDs or digits), not names",
      )
      .transform((ids) => new Set(ids.map((id) => id.toLowerCase()))),
    unset: "all",
    meaning: "The only projects that may be read or changed, as ids separated by commas.",
  },
  maxMonthlyCost: {
    names: ["EQUINIX_MCP_MAX_MONTHLY_COST"],
    isLimit: true,
    schema: money,
    unset: "no limit",
    meaning:
      "The most that one change may add a month, such as `2000 USD`. A billable change with no price in that currency is refused.",
  },
  maxTermMonths: {
    names: ["EQUINIX_MCP_MAX_TERM_MONTHS"],
    isLimit: true,
    schema: whole(1, 120),
    unset: "no limit",
    meaning: "The longest term that a change may commit to.",
  },
  dataDir: {
    names: ["EQUINIX_MCP_DATA_DIR"],
    schema: path,
    unset: "the user's data folder",
    meaning: "Holds the SQLite file and the generated key, readable by their owner only.",
  },
  logLevel: {
    names: ["EQUINIX_MCP_LOG_LEVEL"],
    schema: oneOf(["debug", "info", "warn", "error", "silent"]),
    fallback: "info",
    meaning: "What is logged to stderr. `info` includes one audit record a call.",
  },
  publicUrl: {
    names: ["EQUINIX_MCP_PUBLIC_URL"],
    schema: secureOrigin,
    unset: "the loopback address",
    meaning: "`serve`: the https origin at which people reach the server.",
  },
  databaseUrl: {
    names: ["EQUINIX_MCP_DATABASE_URL"],
    schema: text.regex(/^postgres(ql)?:\/\//, "must start with postgres://"),
    unset: "SQLite",
    secret: true,
    meaning: "`serve` and `journal`: a PostgreSQL database. Replicas need it.",
  },
  secret: {
    names: ["EQUINIX_MCP_SECRET"],
    schema: text.min(32, "must be at least 32 characters"),
    unset: "generated",
    secret: true,
    verbatim: true,
    meaning: "`serve`: seals credentials and proposals. Required with PostgreSQL, and the same on every replica.",
  },
  allowedUsers: {
    names: ["EQUINIX_MCP_ALLOWED_USERS"],
    isLimit: true,
    schema: list,
    unset: "anyone, on loopback",
    meaning: "`serve`: the Equinix user names that may sign in, or `*` for any. Required off loopback.",
  },
  cimd: {
    names: ["EQUINIX_MCP_CIMD"],
    schema: flag,
    fallback: "true",
    meaning: "`serve`: accept clients by their published metadata document. Turn it off without direct outbound HTTPS.",
  },
  trustedProxies: {
    names: ["EQUINIX_MCP_TRUSTED_PROXIES"],
    schema: addressRanges,
    unset: "loopback, if the public URL is https",
    meaning: "`serve`: the proxies whose `X-Forwarded-For` is believed, as addresses or CIDR ranges.",
  },
  callsPerMinute: {
    names: ["EQUINIX_MCP_CALLS_PER_MINUTE"],
    schema: whole(1, 1_000_000_000),
    fallback: "600",
    meaning: "`serve`: the most MCP requests from one person to one replica.",
  },
  signInsPerMinute: {
    names: ["EQUINIX_MCP_SIGN_INS_PER_MINUTE"],
    schema: whole(1, 1_000_000_000),
    fallback: "60",
    meaning: "`serve`: the most sign-ins from one address to one replica. Each OAuth step has the same allowance.",
  },
  metricsPort: {
    names: ["EQUINIX_MCP_METRICS_PORT"],
    schema: whole(0, 65_535),
    unset: "off",
    meaning: "`serve`: a second port, with Prometheus metrics at `/metrics` and no authentication.",
  },
} as const satisfies Record<string, Setting>;

type Declared = typeof SETTINGS;
export type Settings = {
  -readonly [Key in keyof Declared]:
    | z.output<Declared[Key]["schema"]>
    | (Declared[Key] extends { fallback: string } ? never : undefined);
} & {
  /** Practice mode, which keeps no file. */
  inMemory?: true;
};

const DECLARED: [string, Setting][] = Object.entries(SETTINGS);
export const SETTING_NAMES = DECLARED.flatMap(([, { names }]) => names);

/** The setting that a variable gives, in any letter case. */
export function settingNamed(name: string): Setting | undefined {
  return DECLARED.find(([, { names }]) => names.includes(name.toUpperCase()))?.[1];
}

export const isPath = (setting: Setting) => setting.schema === path;

/** The variable that gives a setting in one source, if any does. */
export function variableFor({ names, verbatim }: Setting, source: Environment) {
  const [name] = names.flatMap((known) => spellingsOf(known, source));
  if (!name) return undefined;
  const value = source[name] ?? "";
  return { name, value: verbatim ? value.trim() : unquoted(value) };
}

function conflictsIn(settings: Settings): string[] {
  const conflicts = [];
  if (settings.allowUnconfirmed && !["auto", "form"].includes(settings.approval)) {
    conflicts.push(
      `EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS cannot be used with EQUINIX_MCP_APPROVAL=${settings.approval}`,
    );
  }
  if (settings.sandbox && settings.endpoint)
    conflicts.push("EQUINIX_SANDBOX and EQUINIX_API_ENDPOINT are both set; keep one");
  return conflicts;
}

/** A misspelt guard rail must not pass for no limit. */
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
      // Beside the right name, a similar one is another program's.
      const meant = settingMeantBy(name, SETTING_NAMES);
      return meant && !isGiven(meant) ? `${name} is not a setting. Did you mean ${meant}?` : [];
    }),
  );
}

/** Each setting comes from the first source that gives it, under any of its names. */
export function parseSettings(...sources: Environment[]): Settings {
  const problems = wrongNames(sources);
  const values = DECLARED.map(([key, setting]) => {
    const given = sources.map((source) => variableFor(setting, source)).find(Boolean);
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

  // A token replaces the id and secret, but not those of a source that ranks above its own.
  const rankOf = (setting: Setting) => sources.findIndex((source) => variableFor(setting, source));
  if (
    settings.clientId &&
    settings.clientSecret &&
    Math.max(rankOf(SETTINGS.clientId), rankOf(SETTINGS.clientSecret)) < rankOf(SETTINGS.token)
  )
    settings.token = undefined;
  return settings;
}
