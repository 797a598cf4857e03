import { ACCEPT } from "../../support/harness.ts";
import { Actors, MOST_CHANGES, REFUSALS } from "./actors.ts";
import { scheduler } from "./scheduler.ts";
import { NO_FAULTS, type World } from "./world.ts";

const { pick, chance } = scheduler;
const ACTIONS_A_SCHEDULE = 14;
// On either side of a write's deadline (60), a claim (120), a form (300) and a proposal (600).
const JUMPS_IN_SECONDS = [[70, 130], [280, 45], [310], [450, 280], [580, 45], [45, 70, 130, 280, 310, 610]];
// An access token lasts an hour.
const MOST_JUMPS = 3;

/** A weight, what the action can be done to now, and how. */
type Action = [weight: number, targets: () => readonly any[], run: (target: any) => unknown];

function actionsOf(world: World, actors: Actors): Record<"usual" | "unusual", Record<string, Action>> {
  const { history, clients, formless, simulator } = world;
  const { changes, forms, revokedAt } = history;
  const confirmed = new Set();
  const kinds = pick([["create"], ["update"], ["plan"], ["create", "update", "plan"]] as const);
  const users = pick([[clients[0]], [clients[2]], clients]);
  const lengths = pick(JUMPS_IN_SECONDS);
  let jumps = 0;
  const jump = () => {
    const seconds = lengths[jumps++ % lengths.length]!;
    scheduler.now += seconds * 1000;
    scheduler.trace.push(`    ${seconds} seconds pass`);
  };
  const hold = (gate: any) => Object.assign(gate, { state: "held" });
  const fresh = () => changes.filter((change) => !confirmed.has(change));
  const unanswered = () => forms.filter(({ answers }) => !answers.length);
  const modern = () => changes.filter(({ client }) => client.era === "modern");
  const confirm = (change: any, client = change.client) => {
    confirmed.add(change);
    actors.confirm(client, change);
  };
  const always = () => [0];
  return {
    usual: {
      propose: [
        2,
        () => (actors.proposals < MOST_CHANGES ? users : []),
        (user) => actors.propose(user, pick(kinds), pick(["lan", "lan", "lan", "wan"])),
      ],
      ask: [8, fresh, confirm],
      accept: [8, unanswered, (form) => actors.answer(form, ACCEPT)],
      "get the change": [1, () => changes, (change) => actors.look(change)],
    },
    unusual: {
      refuse: [5, unanswered, (form) => actors.answer(form, pick(REFUSALS))],
      "confirm again": [3, () => changes, confirm],
      "confirm as another client": [3, () => changes, (change) => confirm(change, pick([...clients, ...formless]))],
      "answer again": [
        6,
        () => forms.filter(({ state, answers }) => state && answers.length),
        (form) => actors.answer(form, pick([ACCEPT, ACCEPT, REFUSALS[0]!])),
      ],
      "accept with a state that is not this form's": [
        3,
        modern,
        (change) => {
          const others = forms.flatMap((form) => (form.change !== change && form.state) || []);
          const requestState = pick([undefined, "invented", "review-page", ...others]);
          actors.confirm(change.client, change, { requestState, inputResponses: { approval: ACCEPT } });
        },
      ],
      "cancel a call": [3, () => [...actors.open.keys()], (call) => actors.cancel(call)],
      "cancel a call, then accept its form": [
        4,
        () => unanswered().filter(({ call }) => actors.open.has(call)),
        async (form) => {
          await scheduler.step("cancel", () => actors.cancel(form.call));
          await scheduler.flush(0);
          await scheduler.step("accept", () => actors.answer(form, ACCEPT));
        },
      ],
      "ask for every change, and accept them all at once": [
        12,
        () => (fresh().length > 1 ? [0] : []),
        async () => {
          await scheduler.step("ask", () => fresh().map((change) => confirm(change)));
          await scheduler.flush(0);
          await scheduler.step("accept", () => unanswered().map((form) => actors.answer(form, ACCEPT)));
        },
      ],
      "let time pass": [3, () => (changes.length && jumps < MOST_JUMPS ? [0] : []), jump],
      "accept at the last moment": [
        6,
        () => (jumps < MOST_JUMPS ? unanswered() : []),
        (form) => {
          jump();
          actors.answer(form, ACCEPT);
        },
      ],
      "stall a step while time passes and clients ask": [
        12,
        () => (jumps < MOST_JUMPS && forms.some(({ answers }) => answers.length) ? scheduler.gates("ready") : []),
        async (gate) => {
          hold(gate);
          jump();
          for (const change of changes) actors.look(change);
          await scheduler.step("the others go on", () => {});
          await scheduler.flush(0);
          scheduler.release("held");
        },
      ],
      revoke: [
        2,
        () => forms.map(({ client }) => client.grant).filter((grant) => !revokedAt.has(grant)),
        async (grant) => {
          await world.revoke(grant);
          revokedAt.set(grant, scheduler.now);
        },
      ],
      "crash and restart": [1, () => (forms.length ? [0, 1] : []), (index) => world.restart(index, "crash")],
      "shut down and restart": [1, () => (forms.length ? [0, 1] : []), (index) => world.restart(index, "shutDown")],
      "someone renames the network": [
        2,
        () => changes.filter(({ kind }) => kind === "update"),
        () => simulator.estate.update("networks", world.subject, { name: `renamed-${scheduler.now}` }),
      ],
      "hold a step": [3, () => scheduler.gates("ready"), hold],
      "let held steps go": [1, always, () => scheduler.release("held")],
    },
  };
}

/** Lets everything end, then asks once more how each change stands. */
export async function windDown(world: World, actors: Actors): Promise<void> {
  scheduler.release("held");
  await scheduler.flush(4);
  world.faultRates = NO_FAULTS;
  await scheduler.step("every deadline passes", () => {
    scheduler.now += 700_000;
  });
  await scheduler.flush(6);
  await scheduler.step("get every change", () => {
    for (const change of world.history.changes) actors.look(change);
  });
  await scheduler.flush(0);
  await scheduler.step("give up on crashed replicas", () => {
    for (const call of actors.open.keys()) actors.cancel(call);
  });
  await scheduler.flush(1);
}

/** Plays a schedule on a world that has been reset, and gives the names of the actions in it. */
export async function play(world: World): Promise<string[]> {
  const actors = new Actors(world);
  const { usual, unusual } = actionsOf(world, actors);
  // Each schedule has its own few kinds of trouble. With all of them at once, little would get as far as a write.
  const actions = [...Object.entries(usual), ...Object.entries(unusual).filter(() => chance(0.35))];
  world.faultRates = { reads: pick([0, 0, 0.15]), writes: pick([0, 0.3, 0.7]), database: pick([0, 0, 0, 0.04]) };
  const haste = pick([0.04, 0.1, 0.25]);

  const done: string[] = [];
  while (done.length < ACTIONS_A_SCHEDULE) {
    if (!chance(haste) && (await scheduler.advance())) continue;
    const possible = actions.filter(([, [, targets]]) => targets().length);
    const [name, [, targets, run]] = pick(
      possible.flatMap((action) => Array(action[1][0]).fill(action)).concat([IDLE]),
    );
    // Nothing has come back yet that could be acted on.
    if (!world.history.changes.length && actors.proposals > 1 && (await scheduler.advance())) continue;
    const target = pick<any>(targets());
    const about = target.change ?? target;
    const label = about.kind ? `${about.name} (${world.history.changes.indexOf(about)})` : (about.name ?? about.label);
    await scheduler.step(`${name}: ${label ?? (typeof target === "number" ? target : "")}`, () => run(target));
    if (chance(0.7)) scheduler.release("asleep");
    done.push(name);
  }
  await windDown(world, actors);
  return done;
}

const IDLE: [string, Action] = ["wait", [1, () => [0], () => {}]];
