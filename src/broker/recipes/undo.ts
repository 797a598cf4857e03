import * as z from "zod";
import { OPERATE } from "../../change/change-type.ts";
import { checkFailed, isStillChanging } from "../../change/fields.ts";
import { type Reversal, reversalOf, stillHolds } from "../../change/reversal.ts";
import { listed } from "../../change/subject.ts";
import { counted } from "../../network/comparison.ts";
import { CHANGE_TYPES } from "../../resources/change-types.ts";
import { Failure } from "../../util/failure.ts";
import type { FailureCode } from "../../util/failure-codes.ts";
import { defineRecipe, type PastWrite, type RecipeContext, type RecipeNotes } from "./recipe.ts";

const typeNamed = (name: string) => CHANGE_TYPES.find((type) => type.name === name);

/** The thing has gone, or the way back is one that this server does not take, such as shortening a list. */
const NO_WAY_BACK: FailureCode[] = ["not_found", "check_failed", "invalid_spec", "refused_by_policy"];
const MOST_NAMED = 3;

interface Verdict extends Pick<Reversal, "step" | "stays"> {
  write: PastWrite;
  /** It is as it was before the write. */
  isBack?: boolean;
  /** Who or what has changed it since. */
  changedSince?: string;
}

async function judge(write: PastWrite, { tryStep }: RecipeContext): Promise<Verdict> {
  const type = typeNamed(write.changeType);
  if (write.kind === "action") return { write, stays: "An action, such as a reset or an acceptance, has no reverse." };
  if (!type || !write.fields)
    return { write, stays: "The release that sent it did not record the earlier values. Propose them yourself." };
  const { step, expects, stays } = reversalOf(type, write.fields, typeNamed);
  if (!step) return { write, stays };
  try {
    const { before: now = {} } = await tryStep(step.change_type, step.spec);
    const moved = Object.keys(expects).filter((name) => !stillHolds(now[name], expects[name]));
    if (moved.length) return { write, changedSince: `${moved.join(", ")} of the ${write.target}` };
    if (write.overwrittenBy) return { write, changedSince: `the ${write.target}, by ${write.overwrittenBy}` };
    return { write, step, stays };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code === "no_change") {
      // A change type that only adds finds nothing to do although what was written is still there.
      const isStillThere = stillHolds(error.details.before, expects);
      return isStillThere
        ? { write, stays: `${type.name} can only add, so it cannot be put back.` }
        : { write, isBack: true, stays };
    }
    if (isStillChanging(error) || !NO_WAY_BACK.includes(error.code)) throw error;
    return { write, stays: `It cannot be put back. ${error.message}` };
  }
}

/** Where a filter was swapped and the old one cannot come back, taking the new one off would leave none. */
function withoutStrandedDetachments(verdicts: Verdict[]): Verdict[] {
  const connectionOf = ({ write }: Verdict) => write.fields?.spec.connection_uuid;
  const stranded = verdicts.filter(({ write, step, isBack }) => write.kind === "detach" && !step && !isBack);
  return verdicts.map((verdict) => {
    const connection = connectionOf(verdict);
    const strands = verdict.step && verdict.write.kind === "attach" && connection;
    return strands && stranded.some((other) => connectionOf(other) === connection)
      ? { write: verdict.write, stays: "What it replaced on this connection cannot be attached again." }
      : verdict;
  });
}

function whereToDelete({ target, uuids, isCertain, isBillable }: PastWrite): string {
  const what = `The ${target}${uuids.length ? ` (${listed(uuids)})` : ""}`;
  const billing = isBillable ? " It may be billed until then." : "";
  return `${what} ${isCertain ? "stays" : "may have been made"}: delete it in the Equinix portal if it is not wanted.${billing}`;
}

/** Only what Fabric shows now tells whether a write with no answer took effect, and the person should know that. */
function onUnknownOutcome({ write: { target, isCertain }, step, isBack }: Verdict): RecipeNotes["decisions"] {
  if (isCertain || !(step || isBack)) return [];
  const evidence = step
    ? "Fabric shows what it would have written, which someone else could also have set."
    : "Fabric does not show it. If it was sent just now it may still take effect, so look again later.";
  const choice = `Take the write to the ${target} as ${step ? "made" : "not made"}`;
  return [{ choice, reason: `Its outcome is unknown. ${evidence}` }];
}

function refuseIfChanged(verdicts: Verdict[]): void {
  const changed = verdicts.flatMap(({ changedSince }) => changedSince ?? []);
  if (changed.length === 0) return;
  const more = changed.length > MOST_NAMED ? `; and ${changed.length - MOST_NAMED} more` : "";
  const message = `Undoing this would overwrite what has been changed since: ${changed.slice(0, MOST_NAMED).join("; ")}${more}.`;
  throw new Failure("before_moved", message, {
    next: "fabric_list_changes says who changed it. Undo the later change first, or propose the values that are wanted now. One step of a plan can be undone by its own change_id.",
  });
}

export const UNDO = defineRecipe({
  name: "undo",
  summary: "Reverse an update, an attachment, a detachment or a plan of them, such as a drain.",
  askedAs:
    "roll back rollback revert restore put back reverse undrain unshut reenable reinstate resume mistake previous bring traffic back",
  access: [OPERATE],
  spec: z.strictObject({ change_id: z.string().max(200).describe("Of a change, a plan, or one step of a plan") }),
  example: { change_id: "change-0123456789abcdef" },
  notes: [
    "A plan is reversed last step first. Of a stopped one, only what was sent, also by the plans that resumed it.",
    "It is refused where someone has changed the thing since. What is already back as it was is skipped.",
    "A create cannot be undone: remaining_work says what to delete in the Equinix portal. Nor can a secret, a term or an action.",
  ],
  async write({ change_id }, context) {
    const writes = (await context.pastWritesOf(change_id)).reverse();
    const remainingWork = writes.filter(({ kind }) => kind === "create").map(whereToDelete);
    const others = writes.filter(({ kind }) => kind !== "create");
    const verdicts = withoutStrandedDetachments(await Promise.all(others.map((write) => judge(write, context))));
    refuseIfChanged(verdicts);

    const reversed = verdicts.filter(({ step }) => step);
    const back = verdicts.filter(({ isBack }) => isBack).map(({ write }) => write.target);
    const leftOut = verdicts.flatMap(({ write, stays }) => (stays ? { name: write.target, reason: stays } : []));
    if (writes.length > 0 && reversed.length + back.length === 0) {
      const reasons = [...leftOut.map(({ name, reason }) => `The ${name}: ${reason}`), ...remainingWork];
      const more = reasons.length > MOST_NAMED ? " fabric_get_change lists the rest." : "";
      const why = remainingWork.length ? ", as this server deletes nothing" : "";
      throw checkFailed(`${change_id} cannot be undone${why}. ${reasons.slice(0, MOST_NAMED).join(" ")}${more}`);
    }
    const decisions = [
      ...verdicts.flatMap(onUnknownOutcome),
      reversed.length > 0 && {
        choice: `Reverse ${counted(reversed.length, "write")} of ${change_id}${reversed.length > 1 ? ", last first" : ""}`,
        reason: "The journal has the earlier values, and Fabric still shows what was written.",
      },
      back.length > 0 && {
        choice: `Skip ${back.length > MOST_NAMED ? counted(back.length, "write") : `the ${back.join(", the ")}`}`,
        reason: "Already as before the change.",
      },
      writes.length === 0 && { choice: "Reverse nothing", reason: `Fabric accepted no write of ${change_id}.` },
    ].filter((decision) => decision !== false);
    const [target = change_id, ...otherTargets] = new Set(reversed.map(({ write }) => write.target));
    const what = reversed.length === 1 ? "the change" : counted(reversed.length, "change");
    return {
      headline: { action: `Undo ${what} to ${target}${otherTargets.length ? ` and ${otherTargets.length} more` : ""}` },
      steps: reversed.flatMap(({ step }, index) => (step ? { id: `undo-${index + 1}`, ...step } : [])),
      decisions,
      leftOut,
      remainingWork,
    };
  },
});
