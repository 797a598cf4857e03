import { Failure } from "../util/failure.ts";

export interface GuardRails {
  projects?: ReadonlySet<string>;
  maxMonthlyCost?: { amount: string; currency: string };
  maxTermMonths?: number;
}

function refusal(setting: string, message: string, next = "Only the operator can change this limit."): Failure {
  return new Failure("refused_by_guard_rail", `${message} (${setting})`, { next, details: { guard_rail: setting } });
}

/** `touched` holds the project of everything a change touches, with `undefined` for one that is not known. */
export function checkProjects({ projects }: GuardRails, touched: readonly (string | undefined)[]): void {
  if (!projects) return;
  const next = `Name one of the allowed projects in the spec: ${[...projects].join(", ")}.`;
  const refuse = (why: string) => refusal("EQUINIX_MCP_PROJECTS", why, next);
  if (touched.length === 0 || touched.includes(undefined))
    throw refuse("This server is limited to certain projects, and this change's project cannot be established.");
  if (!touched.every((project) => project && projects.has(project.toLowerCase())))
    throw refuse("This change touches a project outside those that this server may change.");
}

export function checkTerm({ maxTermMonths }: GuardRails, months: number | undefined): void {
  if (maxTermMonths === undefined || months === undefined || months <= maxTermMonths) return;
  const why = `This change commits to ${months} months, and the limit is ${maxTermMonths}.`;
  throw refusal("EQUINIX_MCP_MAX_TERM_MONTHS", why);
}

const WITHOUT_A_PRICE =
  "A higher limit would not let it pass. What Fabric's price search does not cover can be made in the Equinix portal, " +
  "or here once the operator has unset the limit. For a connection, port or router, propose it again if the search " +
  "failed, or ask the operator to price it in EQUINIX_MCP_RATE_CARD.";

/** `added` is what a billable change adds a month, or the reason why that is not known. */
export function checkCost(
  { maxMonthlyCost: limit }: GuardRails,
  added: { monthly: number; currency: string } | string,
): void {
  if (!limit) return;
  const refuse = (why: string, next?: string) =>
    refusal("EQUINIX_MCP_MAX_MONTHLY_COST", `The limit is ${limit.amount} ${limit.currency} a month, and ${why}`, next);
  if (typeof added === "string")
    throw refuse(`this change counts as billable but has no price. ${added}`, WITHOUT_A_PRICE);
  if (added.currency !== limit.currency) throw refuse(`this change is priced in ${added.currency}.`);
  if (added.monthly > Number(limit.amount)) throw refuse(`this change adds ${added.monthly} ${added.currency}.`);
}
