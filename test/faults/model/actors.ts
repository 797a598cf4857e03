import { ACCEPT } from "../../support/harness.ts";
import type { Answer, Change, Form } from "./history.ts";
import { scheduler } from "./scheduler.ts";
import type { World } from "./world.ts";

const { pick } = scheduler;
const EMAILS = ["noc", "ops", "billing", "desk", "night"].map((name) => `${name}@example.com`);
export const MOST_CHANGES = EMAILS.length;

export const REFUSALS = [
  { action: "decline" },
  { action: "cancel" },
  { action: "decline", content: { confirm: true } },
  { action: "accept", content: { confirm: false } },
  { action: "accept", content: { confirm: "true" } },
  { action: "accept", content: {} },
];

/** The assistants and the person of one schedule. No call is waited for: each goes on as the gates open. */
export class Actors {
  /** The calls that have not ended, by number. */
  readonly open = new Map<number, { abort: AbortController; client: any; change?: Change }>();
  proposals = 0;
  #calls = 0;
  readonly #dropped = new Set<Change | undefined>();

  constructor(readonly world: World) {
    world.onForm = (client, { message }) =>
      new Promise((respond) => {
        const change = world.history.changes.find(({ id }) => message.includes(`- ${id}, proposed`))!;
        const calls = [...this.open].filter(([, call]) => call.client === client && call.change === change);
        // Of several calls with one token, a client cannot tell which is asking.
        this.#show({
          change,
          client,
          message,
          respond,
          call: calls.length === 1 && !this.#dropped.has(change) ? calls[0]![0] : 0,
        });
      });
  }

  propose(client: any, kind: Change["kind"], createdName = "lan"): void {
    const number = this.proposals++;
    // The order of the addresses does not keep two creates from being twins, and tells their requests apart.
    const notification_emails = [...EMAILS.slice(number), ...EMAILS.slice(0, number)];
    const name = kind === "create" ? createdName : `${kind}-${number}`;
    const create = (name: string) => ({
      change_type: "network_create",
      spec: { type: "EVPLAN", name, scope: "GLOBAL", notification_emails },
    });
    const rename = (uuid: string, name: string) => ({ change_type: "network_update", spec: { uuid, name } });
    const steps = [
      { id: "first", ...create(name) },
      { id: "second", ...pick([create(`${name}-b`), rename("@first.uuid", `${name}-b`)]) },
    ];
    const change = {
      create: create(name),
      update: rename(this.world.subject, name),
      plan: { change_type: "plan", spec: { steps } },
    }[kind];
    const { changes } = this.world.history;
    this.#call(client, { name: "fabric_propose_change", arguments: change }, undefined, ({ structuredContent }) => {
      const { change_id: id, confirm_token: token } = structuredContent;
      if (token) changes.push({ kind, name, id, token, client, proposedAt: scheduler.now });
    });
  }

  confirm(client: any, change: Change, extra: object = {}, then?: (result: any) => void): number {
    const params = { name: "fabric_confirm_change", arguments: { confirm_token: change.token }, ...extra };
    const call = this.#call(client, params, change, (result) => {
      const message = result.inputRequests?.approval.params.message;
      if (message) this.#show({ change, client, call, message, state: result.requestState });
      then?.(result);
    });
    return call;
  }

  /** Gives the number of the call that carries the answer. */
  answer(form: Form, reply: object, accepts = reply === ACCEPT): number {
    const subjectName = this.world.simulator.estate.get("networks", this.world.subject).name as string;
    const answer: Answer = { accepts, subjectName, givenAt: scheduler.now };
    form.answers.push(answer);
    if (form.respond) {
      form.respond(reply);
      return form.call;
    }
    const extra = { requestState: form.state, inputResponses: { approval: reply } };
    return this.confirm(form.client, form.change, extra, ({ structuredContent }) => {
      if (structuredContent?.token_state === "consumed") answer.takenAt = scheduler.now;
    });
  }

  look(change: Change): void {
    this.#call(change.client, { name: "fabric_get_change", arguments: { change_id: change.id } });
  }

  cancel(call: number): void {
    const { abort, change } = this.open.get(call) ?? {};
    this.#dropped.add(change);
    abort?.abort(`call ${call}`);
  }

  #show(form: Omit<Form, "shownAt" | "answers">): void {
    this.world.history.forms.push({ ...form, shownAt: scheduler.now, answers: [] });
  }

  #call(client: any, params: object, change?: Change, then?: (result: any) => void): number {
    const [call, abort, startedAt] = [++this.#calls, new AbortController(), scheduler.now];
    const { results } = this.world.history;
    this.open.set(call, { abort, client, change });
    client.sdk
      .callTool(params, { signal: abort.signal, allowInputRequired: true })
      .then(
        (result: any) => {
          const content = result.structuredContent;
          if (content) results.push({ startedAt, content });
          scheduler.trace.push(
            `    call ${call}: ${content ? (content.error ?? content.state ?? "a token") : "a form"}`,
          );
          then?.(result);
        },
        () => scheduler.trace.push(`    call ${call} got no result`),
      )
      .finally(() => this.open.delete(call));
    return call;
  }
}
