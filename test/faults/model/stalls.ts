import { ACCEPT } from "../../support/harness.ts";
import { Actors } from "./actors.ts";
import { windDown } from "./schedule.ts";
import { scheduler } from "./scheduler.ts";
import { NO_FAULTS, type World } from "./world.ts";

interface Stall {
  name: string;
  kind: "create" | "plan";
  who: "writer" | "reader" | "twin";
  /** The seconds that pass before the acceptance, and during the stall. */
  before?: number;
  during: number;
  /** A statement that is slow too, so that a short stall crosses one deadline and no other. */
  slow?: [statement: string, seconds: number];
}

const SLOW_CLAIM: Stall["slow"] = ["update proposals", 100];

export const STALLS: Stall[] = [
  { name: "a create", kind: "create", who: "writer", during: 130 },
  { name: "a create accepted at the last moment", kind: "create", who: "writer", before: 290, during: 20 },
  { name: "a create near the end of its claim", kind: "create", who: "writer", slow: SLOW_CLAIM, during: 30 },
  { name: "a plan near the end of its claim", kind: "plan", who: "writer", slow: SLOW_CLAIM, during: 30 },
  { name: "a plan near its deadline", kind: "plan", who: "writer", slow: ["transaction on journal", 40], during: 30 },
  { name: "a look at a create", kind: "create", who: "reader", during: 310 },
  { name: "one of two twins", kind: "create", who: "twin", during: 0 },
];

/** An accepted change beside a client that asks how it stands, or beside its twin. One of them stalls at `step`. */
export async function stalled(world: World, stall: Stall, step: number): Promise<string[]> {
  world.faultRates = NO_FAULTS;
  const actors = new Actors(world);
  const { history, clients } = world;
  const finish = (label: string, work: () => unknown) => scheduler.step(label, work).then(() => scheduler.flush(0));
  for (const client of clients.slice(0, stall.who === "twin" ? 2 : 1)) {
    await finish("propose", () => actors.propose(client, stall.kind));
    await finish("ask", () => actors.confirm(client, history.changes.at(-1)!));
  }
  scheduler.now += (stall.before ?? 0) * 1000;

  const accept = () => actors.answer(history.forms.find(({ answers }) => !answers.length)!, ACCEPT);
  const look = () => actors.look(history.changes[0]!);
  await scheduler.step(`the ${stall.who} starts`, stall.who === "reader" ? look : accept);
  let { slow } = stall;
  for (let taken = 0; taken < step; taken++) {
    await scheduler.advance();
    if (!slow || scheduler.trace.at(-1)!.replace(/^ +[AB] /, "") !== slow[0]) continue;
    scheduler.now += slow[1] * 1000;
    slow = undefined;
  }
  const gates = scheduler.gates("ready");
  for (const gate of gates) gate.state = "held";

  if (stall.who !== "writer") await finish("accept", accept);
  scheduler.now += stall.during * 1000;
  await finish(`${stall.during} seconds pass, and the client asks`, look);
  await windDown(world, actors);
  return gates.length ? ["stall"] : [];
}
