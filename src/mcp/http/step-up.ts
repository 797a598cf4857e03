import { changeTypeNamed, PLAN_ACCESS } from "../../broker/propose/change-types.ts";
import { PLAN } from "../../broker/propose/proposal.ts";
import { recipeNamed } from "../../broker/recipes/index.ts";
import { accessTo } from "../../change/change-type.ts";
import { type Access, allows, type Level, levelsInUse, type Requirement, reaches } from "../../policy/access.ts";
import { at, listAt, textAt } from "../../util/json.ts";
import { accessToTool } from "../enabled-tools.ts";
import type { Exchange } from "../exchange.ts";

interface RefusedCall {
  /** The JSON-RPC request. */
  body: unknown;
  era: Exchange["era"];
  granted: Level;
  /** What the client asked for when it was approved. */
  asked: Level | undefined;
  /** The most that the operator allows anyone. */
  most: Access;
  metadataUrl: string;
}

function accessToPropose(name: string): readonly Requirement[] {
  const type = changeTypeNamed(name);
  if (type) return accessTo(type);
  return name === PLAN ? PLAN_ACCESS : (recipeNamed(name)?.access ?? []);
}

/** The lowest level on offer that allows all that the call names, so that the person is asked only once. */
function levelThatHelps({ body, granted, most }: RefusedCall): Level | undefined {
  const given = at(body, "params", "arguments");
  const changes = [given, ...listAt(given, "spec", "steps")].flatMap((part) => textAt(part, "change_type") ?? []);
  const needs = [accessToTool(textAt(body, "params", "name") ?? ""), ...changes.map(accessToPropose)];
  return levelsInUse(most).find(
    (level) => !reaches(granted, level) && needs.every((ways) => allows({ ...most, level }, ways)),
  );
}

/**
 * Adds the scope challenge to the result of a call that was refused by its level, if a higher level would help.
 *
 * A 403 hides that result from the model, so it goes only to a client that can ask the person for more. Clients of the
 * 2025 revisions cannot: their SDK answers a 403 with a refresh, which raises no level. A client that named no level,
 * or already named this one, has left the choice to the person.
 */
export function withScopeChallenge(result: Response, call: RefusedCall): Response {
  const level = levelThatHelps(call);
  if (!level) return result;
  const error_description = `This needs the level ${level}, and this client has ${call.granted}. A person can sign in again and pick it.`;
  const challenge = `Bearer error="insufficient_scope", error_description="${error_description}", resource_metadata="${call.metadataUrl}", scope="${level}"`;
  if (call.era === "modern" && call.asked && !reaches(call.asked, level)) {
    const headers = { "www-authenticate": challenge };
    return Response.json({ error: "insufficient_scope", error_description }, { status: 403, headers });
  }
  result.headers.set("www-authenticate", challenge);
  return result;
}
