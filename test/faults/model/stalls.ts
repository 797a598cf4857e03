import { ACCEPT } from "../../support/harness.ts";
import { Actors } from "./actors.ts";
import { windDown } from "./schedule.ts";
import { scheduler } from "./scheduler.ts";
import { NO_FAULTS, type World } from "./world.ts";

/** `before` and `during` are the seconds that pass before the acceptance, and during the stall. */
export const STALLS = [
  { name: "a create", kind: "create", who: "writer", before: 0, during: 130 },
  { name: "a create accepted at the last moment", kind: "create", who: "writer", before: 290, during: 20 },
  { name: "a plan", kind: "plan", who: "writer", before: 0, during: 130 },
  { name: "a look at a create", kind: "create", who: "reader", before: 0, during: 310 },
  { name: "one of two twins", kind: "create", who: "twin", before: 0, during: 0 },
] as const;

/** An accepted change beside a client that asks how it stands, or beside its twin. One of them stalls at `step`. */
export async function stalled(world: World, stall: (typeof STALLS)[number], step: number): Promise<string[]> {
  world.faultRates = NO_FAULTS;
  const actors = new Actors(world);
  const { history, clients } = world;
  const finish = (label: string, work: () => unknown) => scheduler.step(label, work).then(() => scheduler.flush(0));
  for (const client of clients.slice(0, stall.who === "twin" ? 2 : 1)) {
    await finish("propose", () => actors.propose(client, stall.kind));
    await finish("ask", () => actors.confirm(client, history.changes.at(-1)!));
  }
  scheduler.now += stall.before * 1000;

  const accept = () => actors.answer(history.forms.find(({ answers }) => !answers.length)!, ACCEPT);
  const look = () => actors.look(history.changes[0]!);
  await scheduler.step(`the ${stall.who} starts`, stall.who === "reader" ? look : accept);
  for (let taken = 0; taken < step; taken++) await scheduler.advance();
  const gates = scheduler.gates("ready");
  for (const gate of gates) gate.state = "held";

  if (stall.who !== "writer") await finish("accept", accept);
  scheduler.now += stall.during * 1000;
  await finish(`${stall.during} seconds pass, and the client asks`, look);
  await windDown(world, actors);
  return gates.length ? ["stall"] : [];
}
