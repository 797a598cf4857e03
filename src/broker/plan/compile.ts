import { checkFailed } from "../../change/fields.ts";
import { operationOf } from "../../fabric/catalogue.ts";
import { addressOf, idsIn } from "../../resources/addresses.ts";
import { fieldsPatchedBy, withoutStandIns, withPlannedState } from "../../resources/planned-state.ts";
import { STREAM_QUOTAS } from "../../resources/streams/quotas.ts";
import { Failure } from "../../util/failure.ts";
import { type CompiledStep, type CompileSetting, compileStep } from "../propose/compile.ts";
import type { Step } from "../propose/proposal.ts";
import { fingerprintOf } from "../propose/shown.ts";
import type { DraftStep } from "./draft.ts";
import { asReferences, standInsOf } from "./references.ts";

/** Says which step a failure belongs to. */
export function inStep(id: string, error: unknown, steps: Pick<Step, "inPlan">[]): unknown {
  if (!(error instanceof Failure)) return error;
  const [message, next] = asReferences([error.message, error.next] as const, steps);
  return new Failure(error.code, `Step ${id}: ${message}`, { next, details: { ...error.details, step: id } });
}

/** Streams and what is on them carry no traffic. */
const isTelemetry = ({ resource }: Step) => resource === "stream" || resource in STREAM_QUOTAS;

/** The ids of what a step makes or changes. Adding to a stream does not change the stream, so the next need not wait. */
function subjectsOf(step: Step): string[] {
  const inPath = idsIn(addressOf(step.call));
  const isPartOfStream = step.resource in STREAM_QUOTAS;
  const changed = isPartOfStream ? inPath.slice(1) : inPath;
  // A metro's code or a project's id need not be a UUID, so such an attachment holds up its whole stream.
  return [
    ...(step.kind !== "create" && changed.length === 0 ? inPath : changed),
    ...idsIn(step.inPlan?.standIns ?? {}),
  ];
}

/** Whether one step edits the rules of a route filter or aggregation that the other attaches or detaches. */
function editsRulesOf(edit: Step, attachment: Step): boolean {
  const [, policy] = /(\/route(?:Filters|Aggregations)\/[^/]+)\/route\w+Rules/.exec(addressOf(edit.call)) ?? [];
  return policy !== undefined && addressOf(attachment.call).toLowerCase().endsWith(policy.toLowerCase());
}

/** An attachment rests on the rules that the person was shown, so only new rules may come before it, and none after. */
function checkRuleOrder(step: Step, earlier: Step[]): void {
  const isAttachment = ({ kind }: Step) => kind === "attach" || kind === "detach";
  const separately = "Propose the change of the rule alone first, and then the rest of the plan.";
  const edit = isAttachment(step) && earlier.find((other) => other.kind === "update" && editsRulesOf(other, step));
  if (edit)
    throw checkFailed(
      `It reworks step ${edit.inPlan?.id}, which changes a rule of what it ${step.kind}es.`,
      separately,
    );

  const attachment = earlier.find((other) => isAttachment(other) && editsRulesOf(step, other));
  if (!attachment) return;
  const [id, does] = [attachment.inPlan?.id, `${attachment.kind}es`];
  if (step.kind === "update")
    throw checkFailed(`It reworks step ${id}: it changes a rule of what that step ${does}.`, separately);
  const isFiltering = attachment.kind === "attach" && attachment.resource === "route_filter_attachment";
  const harm = isFiltering ? " Until the rule is there, the filter would drop the routes that it is to allow." : "";
  throw checkFailed(
    `It adds a rule to what step ${id} ${does}.${harm}`,
    `Put the rule first: move this step before step ${id}, and propose the plan again.`,
  );
}

/** Whether an earlier step would make this one fail halfway through the plan. Such a pair is refused when it is proposed. */
function clashes(step: Step, earlier: Step): boolean {
  if (step.kind === "create" || operationOf(step.call.operation).method === "POST") return false;
  const [mine, theirs] = [fieldsPatchedBy(step), fieldsPatchedBy(earlier)];
  if (mine.length && theirs.length && !mine.some((a) => theirs.some((b) => a.startsWith(b) || b.startsWith(a))))
    return false;
  // A replace is built from the resource as it is now, which for a planned one is not at all.
  const replacesPlanned =
    step.kind === "update" &&
    operationOf(step.call.operation).method === "PUT" &&
    addressOf(step.call).endsWith(`/${earlier.inPlan?.standIns.uuid}`);
  return replacesPlanned || (earlier.kind !== "create" && addressOf(step.call) === addressOf(earlier.call));
}

/** Whether an earlier step moves the A side that this one changes. Until it has, a dry run would judge the wrong port. */
export function followsMove(step: Step, steps: Step[]): boolean {
  const movesEnd = (each: Step) => fieldsPatchedBy(each).some((path) => path.startsWith("/aSide"));
  const earlier = steps.slice(0, steps.indexOf(step));
  return movesEnd(step) && earlier.some((other) => movesEnd(other) && addressOf(other.call) === addressOf(step.call));
}

/** Steps are compiled in order. Trying each at once first starts its reads, so that they do not queue behind the others'. */
function readAhead(drafts: DraftStep[], setting: CompileSetting): void {
  const reader = withoutStandIns(setting.reader, idsIn(drafts.map(({ standIns }) => standIns)));
  for (const { type, spec } of drafts.slice(1)) compileStep(type, spec, { ...setting, reader }).catch(() => {});
}

export async function compilePlan(drafts: DraftStep[], setting: CompileSetting): Promise<CompiledStep[]> {
  readAhead(drafts, setting);
  const done: CompiledStep[] = [];
  const subjects = new Map<Step, string[]>();
  const creates = new Map<string | null, Step>();
  for (const { type, spec, id, standIns } of drafts) {
    const earlier = done.map(({ step }) => step);
    try {
      const reader = withPlannedState(setting.reader, earlier);
      const { step, compiled } = await compileStep(type, spec, { ...setting, reader });
      checkRuleOrder(step, earlier);
      const fingerprint = fingerprintOf(step);
      const repeated = (fingerprint && creates.get(fingerprint)) || earlier.find((other) => clashes(step, other));
      const advice = "Merge the two steps, or propose this one afterwards.";
      if (repeated) throw checkFailed(`It repeats or reworks step ${repeated.inPlan?.id}.`, advice);

      const used = idsIn([step.spec, step.call]);
      const isBuiltOn = (other: Step) => subjects.get(other)?.some((subject) => used.includes(subject));
      // Changes that can bear on traffic go one at a time, so that both legs of a pair are never in flux together.
      const needs = earlier
        .filter((other) => isBuiltOn(other) || (other.kind !== "create" && !isTelemetry(other)))
        .flatMap((other) => other.inPlan?.id ?? []);
      const actsOnPlanned = standInsOf(earlier).has(idsIn(addressOf(step.call))[0] ?? "");
      const placed = { ...step, inPlan: { id, standIns, needs, actsOnPlanned } };
      subjects.set(placed, subjectsOf(placed));
      creates.set(fingerprint, placed);
      done.push({ step: placed, compiled });
    } catch (error) {
      throw inStep(id, error, earlier);
    }
  }
  return done;
}
