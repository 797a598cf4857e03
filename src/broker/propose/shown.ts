import { KEPT } from "../../change/spec.ts";
import { toWire } from "../../fabric/catalogue.ts";
import { HIDDEN, masked, secretsIn } from "../../fabric/secrets.ts";
import { identifyingFields } from "../../resources/find-created.ts";
import { sha256 } from "../../util/hash.ts";
import { ANY_UUID } from "../../util/ids.ts";
import { setAt } from "../../util/json.ts";
import { pathText } from "../../util/paths.ts";
import { mapStrings } from "../../util/walk-json.ts";
import type { Step } from "./proposal.ts";

export type ShownRequest = { method: string; path: string; body?: unknown; if_match?: string };

function wireOf({ call }: Step): ShownRequest {
  const { method, path, body } = toWire(call);
  return { method, path, body: body === undefined ? undefined : JSON.parse(body), if_match: call.ifMatch };
}

function withKept(request: ShownRequest, { kept }: Step): ShownRequest {
  for (const path of kept) setAt(request.body, path, KEPT);
  return request;
}

/** Hides, in anything about some steps, the secrets that their requests hold: by field name, and by value under any name. */
export function maskedFor<T>(steps: Step | Step[], value: T): T {
  // Not the kept ones: hiding a value because it equals a stored secret would confirm a guess.
  const found = secretsIn([steps].flat().map(requestForPerson));
  const secrets = new Set(found.secrets);
  return mapStrings(masked(value, found), (text) => (secrets.has(text) ? HIDDEN : text)) as T;
}

/** The request as the person sees it: all of it, but for secrets carried over from the resource. */
export const requestForPerson = (step: Step) => withKept(wireOf(step), step);

/** The request as the model and the journal see it. */
export const requestForModel = (step: Step) => withKept(masked(wireOf(step)), step);

export function replaceIds<T>(value: T, replacements: ReadonlyMap<string, string>): T {
  return mapStrings(value, (text) => text.replace(ANY_UUID, (uuid) => replacements.get(uuid) ?? uuid)) as T;
}

/** The same for two creates that ask for the same thing, however they spell it. It covers no secret. */
export function fingerprintOf(step: Step): string | null {
  if (step.kind !== "create") return null;
  const { path, body } = requestForModel(step);
  const fields = identifyingFields(body).map(
    ([place, value]) => `${pathText(place).replace(/\[\d+\]$/, "")}=${JSON.stringify(value)}`,
  );
  return sha256([path, ...fields.sort()].join("\n").replace(ANY_UUID, (uuid) => uuid.toLowerCase()));
}
