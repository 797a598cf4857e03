import type * as z from "zod";
import { LEVELS } from "../../policy/access.ts";
import {
  addressRanges,
  flag,
  idToken,
  issuer,
  list,
  money,
  oneOf,
  path,
  projectIds,
  secureAddress,
  secureOrigin,
  text,
  toolsets,
  wholeNumber,
} from "./values.ts";
import { withHome } from "./variables.ts";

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

const HOUR_MS = 3_600_000;

/** Every setting, once. The parser and docs/reference/settings.md both come from this. */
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
  exchangeScope: {
    names: ["EQUINIX_TOKEN_EXCHANGE_SCOPE"],
    schema: text,
    meaning:
      "What an [exchanged id token](company-sign-in.md) may do: `roleassignments:<organization id>`, or an access policy's ERN.",
  },
  subjectToken: {
    names: ["EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN"],
    schema: idToken,
    secret: true,
    meaning: "Stdio: an OpenID id token to exchange, used in place of a ready token or an id and secret.",
  },
  subjectTokenVariable: {
    names: ["EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN_ENV_VAR"],
    schema: text.regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, not its value"),
    meaning: "Stdio: the name of another variable to take that id token from.",
  },
  stsEndpoint: {
    names: ["EQUINIX_STS_ENDPOINT"],
    schema: secureAddress,
    fallback: "https://sts.eqix.equinix.com",
    meaning: "Where id tokens are exchanged. `/use/token` is added, unless the address ends in `/token`.",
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
    schema: wholeNumber(100, 600_000),
    fallback: "30000",
    meaning: "How long one request may take, from connecting to the last byte of the reply.",
  },
  concurrency: {
    names: ["EQUINIX_MCP_CONCURRENCY"],
    schema: wholeNumber(1, 256),
    fallback: "8",
    meaning:
      "The most reads that one call has in flight. An account's calls share twice as many. Price searches are counted apart, with both bounds doubled.",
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
    schema: wholeNumber(100, HOUR_MS),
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
  paceWrites: {
    names: ["EQUINIX_MCP_PACE_WRITES"],
    schema: flag,
    fallback: "true",
    meaning:
      "Within a plan, leave 2 seconds between BGP updates and 3 between stream attachments, as Equinix's own agents do. Practice mode does not wait.",
  },
  pricingTimeoutMs: {
    names: ["EQUINIX_MCP_PRICING_TIMEOUT_MS"],
    schema: wholeNumber(1, HOUR_MS),
    fallback: "20000",
    meaning: "How long a proposal or a quote waits for live prices.",
  },
  rateCard: {
    names: ["EQUINIX_MCP_RATE_CARD"],
    schema: path,
    meaning: "A YAML file of [your own prices](pricing.md), used where Fabric gives none.",
  },
  projects: {
    names: ["EQUINIX_MCP_PROJECTS"],
    isLimit: true,
    schema: projectIds,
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
    schema: wholeNumber(1, 120),
    unset: "no limit",
    meaning: "The longest term that a change may commit to.",
  },
  dataDir: {
    names: ["EQUINIX_MCP_DATA_DIR"],
    schema: path,
    unset: "the user's data folder",
    meaning: "Holds the SQLite file and the generated key, readable by their owner only.",
  },
  exportDir: {
    names: ["EQUINIX_MCP_EXPORT_DIR"],
    schema: path,
    unset: "`exports` in the data folder",
    meaning: "Where `fabric_export` writes on stdio. Its files are readable by their owner only.",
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
    meaning:
      "`serve`: who may sign in, as verified company addresses and Equinix user names, or `*` for any. Required off loopback.",
  },
  oidcIssuer: {
    names: ["EQUINIX_MCP_OIDC_ISSUER"],
    schema: issuer,
    meaning: "`serve`: the issuer of your company's OpenID provider, for [company sign-in](company-sign-in.md).",
  },
  oidcClientId: {
    names: ["EQUINIX_MCP_OIDC_CLIENT_ID"],
    schema: text,
    meaning: "`serve`: this server's client id at that provider.",
  },
  oidcClientSecret: {
    names: ["EQUINIX_MCP_OIDC_CLIENT_SECRET"],
    schema: text,
    secret: true,
    meaning: "`serve`: its client secret.",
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
    schema: wholeNumber(1, 1_000_000_000),
    fallback: "600",
    meaning: "`serve`: the most MCP requests from one person to one replica.",
  },
  signInsPerMinute: {
    names: ["EQUINIX_MCP_SIGN_INS_PER_MINUTE"],
    schema: wholeNumber(1, 1_000_000_000),
    fallback: "60",
    meaning: "`serve`: the most sign-ins from one address to one replica. Each OAuth step has the same allowance.",
  },
  metricsPort: {
    names: ["EQUINIX_MCP_METRICS_PORT"],
    schema: wholeNumber(0, 65_535),
    unset: "off",
    meaning: "`serve`: a second port, with Prometheus metrics at `/metrics` and no authentication.",
  },
} as const satisfies Record<string, Setting>;

export const ALL_SETTINGS: Setting[] = Object.values(SETTINGS);
export const SETTING_NAMES = ALL_SETTINGS.flatMap(({ names }) => names);

/** The settings that lead through a company network. */
export const NETWORK_SETTINGS: Setting[] = [
  SETTINGS.httpsProxy,
  SETTINGS.httpProxy,
  SETTINGS.noProxy,
  SETTINGS.extraCaCerts,
];

/** The setting that a variable gives, in any letter case. */
export function settingNamed(name: string): Setting | undefined {
  return ALL_SETTINGS.find(({ names }) => names.includes(name.toUpperCase()));
}

export const isPath = (setting: Setting) => setting.schema === path;
