import { isCompanyPerson } from "../fabric/id-token.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import type { Person } from "./people.ts";

/** Whether a person may use this server. It is asked on every request, so taking a name off the list ends their access. */
export type AllowList = (who: Person) => boolean;

/** Someone who signs in at their company is listed by their verified address, and by nothing else. */
const listedNameOf = ({ person, address }: Person) => (isCompanyPerson(person) ? address : person);

export function allowListOf(allowedUsers: readonly string[] = ["*"]): AllowList {
  const allowed = new Set(allowedUsers.map((name) => name.toLowerCase()));
  return (who) => allowed.has("*") || allowed.has(listedNameOf(who)?.toLowerCase() ?? "");
}

export function assertAllowed(isAllowed: AllowList, who: Person): void {
  if (isAllowed(who)) return;
  const name = listedNameOf(who);
  if (!name) {
    throw new Failure("not_allowed", "Your company's sign-in provider gave no verified address for you.", {
      next: "This server admits people by that address. Ask your company's administrator to have it sent, marked as verified.",
    });
  }
  const kind = isCompanyPerson(who.person) ? "address" : "Equinix user";
  throw new Failure("not_allowed", `The ${kind} ${quoted(name)} may not use this server.`, {
    next: "Its operator can add that name to EQUINIX_MCP_ALLOWED_USERS.",
  });
}
