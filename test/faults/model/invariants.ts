import { isDeepStrictEqual } from "node:util";
import { requestsIn } from "../../support/form.ts";
import type { Answer, Form, History, Write } from "./history.ts";
import { FORM_TIMEOUT_MS } from "./world.ts";

const PROPOSAL_LIFETIME_MS = 600_000;

/** What is left when a schedule has ended. */
export interface Remains {
  journal: any[];
  networks: readonly any[];
  networksBefore: readonly any[];
}

/** A write, with the form and the step in it that showed exactly that request. */
interface Traced extends Write {
  form?: Form;
  step?: number;
}

const wireOf = ({ method, path, body }: any) => ({ method, path, body });

function traced({ writes, forms }: History, { networks }: Remains): Traced[] {
  const shown = forms.flatMap((form) => {
    // A plan's second step either renames what the first made, or makes another network.
    const named = (wanted: string) => networks.find(({ name }) => name === wanted);
    const first = named(form.change.name) ?? named(`${form.change.name}-b`);
    return requestsIn(form.message.replaceAll("@first.uuid", first?.uuid)).map((request, step) => ({
      form,
      step,
      request,
    }));
  });
  return writes.map((write) => {
    const { form, step } = shown.find(({ request }) => isDeepStrictEqual(request, wireOf(write.request))) ?? {};
    return { ...write, form, step };
  });
}

/** Why an answer does not permit a write, if it does not. */
function flawOf(answer: Answer, form: Form, { revokedAt, cancelledAt }: History): string | undefined {
  const { givenAt } = answer;
  const { change, client } = form;
  if (!answer.accepts) return "was not an acceptance";
  if (client.grant !== change.client.grant) return "came from another grant";
  if (givenAt >= form.shownAt + FORM_TIMEOUT_MS) return "came too late";
  if (givenAt >= change.proposedAt + PROPOSAL_LIFETIME_MS) return "came after the proposal expired";
  if (revokedAt.get(client.grant)! < givenAt) return "came after the grant was revoked";
  if (form.respond && cancelledAt.get(form.call)! < givenAt) return "came after the call was cancelled";
  if (form.answers.some(({ takenAt }) => takenAt! < givenAt)) return "came after another answer had been taken";
  if (change.kind === "update" && !form.message.includes(`name: "${answer.subjectName}" →`))
    return "was to a form whose before had moved";
  return undefined;
}

function* writeProblems(write: Traced, all: Traced[], history: History, { journal }: Remains) {
  const { request, form, step, at } = write;
  const name = `${request.method} ${request.rawBody}`;
  if (request.method === "DELETE") yield `nothing is deleted: ${name}`;
  if (!form || Object.keys(request.query).length) return yield `what is sent was shown: no form showed ${name}`;

  const flaws = form.answers.filter(({ givenAt }) => givenAt < at).map((answer) => flawOf(answer, form, history));
  if (!flaws.includes(undefined))
    yield `no write without an acceptance: the answer ${flaws.join(", or ") || "had not been given"}: ${name}`;
  // No server can stop a write that is leaving as the grant ends. It can stop one that it is still preparing.
  const prepared = history.dryRuns.findLast(
    ({ rawBody, answeredAt }) => rawBody === request.rawBody && answeredAt < at,
  );
  if (prepared && history.revokedAt.get(form.client.grant)! < prepared.answeredAt)
    yield `no write without an acceptance: the grant was revoked before its dry run came back: ${name}`;

  const earlier = all.filter((other) => other.at < at && other.form?.change === form.change);
  const repeats = earlier.filter((other) => other.step === step);
  if (repeats.length > 1 || repeats.some((other) => other.request.status !== 401))
    yield `at most one write an acceptance: ${name}`;
  if (step && !earlier.some((other) => other.step === step - 1 && other.applied))
    yield `a plan stops at its first failure: ${name}`;

  const isThis = (recorded: unknown) => recorded !== undefined && isDeepStrictEqual(wireOf(recorded), wireOf(request));
  if (!write.journalled.some(isThis)) yield `every write is in the journal before it leaves: ${name}`;
  if (write.applied && !journal.some((entry) => isThis(entry.request) && entry.state !== "rejected"))
    yield `every write is in the journal: ${name}`;

  for (const { form: twin, applied, at: twinAt } of all) {
    if (!write.applied || !applied || twinAt >= at || !twin || twin.change === form.change) continue;
    const oneNamesOther = form.message.includes(twin.change.id) || twin.message.includes(form.change.id);
    if (twin.change.name === form.change.name && !oneNamesOther) yield `a twin is shown before it is made: ${name}`;
  }
}

function* resultProblems(writes: Traced[], { results, changes, databaseFaults }: History) {
  for (const { content, startedAt } of results) {
    const said = `${content.state ?? content.phase} ${content.error ?? ""}: ${content.note ?? content.message}`;
    if (content.error === "internal_error" && !databaseFaults) yield `the server does not fail by itself: ${said}`;
    const change = changes.find(({ id }) => id === content.change_id);
    if (!change) continue;
    const made = writes.filter(({ applied, form }) => applied && form?.change.name === change.name);
    const own = made.filter(({ form }) => form?.change === change);
    // "Not yet" can be overtaken. "Not executed" invites a second order, so it has to stay true.
    const isFinal = !["proposed", "asked"].includes(content.state);
    if (content.executed === false && own.some(({ at }) => isFinal || at < startedAt))
      yield `executed: false is true: ${change.name} was written, and a result said ${said}`;
    // A search cannot tell which of two twins made a resource.
    if (content.executed === true && !made.length) yield `executed: true is true: ${change.name} was not written`;
  }
}

/** Every broken invariant. Each line starts with the invariant's name. */
export function violations(history: History, remains: Remains): string[] {
  const writes = traced(history, remains);
  const { forms } = history;
  const left = new Set(remains.networks.filter(({ state }) => !/DELET/.test(state)).map(({ uuid }) => uuid));
  const creates = writes.filter(({ applied, request }) => applied && request.method === "POST");
  const nothingGone =
    remains.networksBefore.every(({ uuid }) => left.has(uuid)) &&
    left.size === remains.networksBefore.length + creates.length;
  return [
    ...writes.flatMap((write) => [...writeProblems(write, writes, history, remains)]),
    ...resultProblems(writes, history),
    ...(new Set(forms.map(({ change }) => change)).size < forms.length ? ["a token asks once: two forms"] : []),
    ...(nothingGone ? [] : ["nothing is deleted: the networks are not those seeded and those created"]),
  ];
}
