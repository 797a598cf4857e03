import { accessTo, type ChangeType, OPERATE, PROVISION } from "../../change/change-type.ts";
import { type Access, allows, refusal } from "../../policy/access.ts";
import { CHANGE_TYPES } from "../../resources/change-types.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { RECIPES } from "../recipes/index.ts";

export const PLAN_ACCESS = [OPERATE, PROVISION];

export function changeTypesFor(access: Access): ChangeType[] {
  return CHANGE_TYPES.filter((type) => allows(access, accessTo(type)));
}

export function changeTypeNamed(name: string): ChangeType | undefined {
  return CHANGE_TYPES.find((type) => type.name === name);
}

/** The change type, if it exists and the caller may use it. */
export function permittedType(name: string, access: Access): ChangeType {
  const type = changeTypeNamed(name);
  if (type && allows(access, accessTo(type))) return type;
  if (type) throw refusal(access, name, accessTo(type));
  if (/delete|remove|cancel|deprovision/.test(name)) {
    throw new Failure("refused_by_policy", "This server never deletes or cancels anything.", {
      next: "Do it in the Equinix portal.",
    });
  }
  const recipes = RECIPES.filter((recipe) => allows(access, recipe.access));
  const known = [...changeTypesFor(access), ...recipes].map((candidate) => candidate.name);
  throw new Failure("unknown_change_type", `There is no change type ${quoted(name)}.${didYouMean(name, known)}`, {
    details: { change_types: known },
  });
}
