import { expect, test } from "vitest";
import { assessSteps } from "../../src/network/assess.ts";
import { planDrain } from "../../src/network/drain.ts";
import { readNetwork } from "../../src/network/read-network.ts";
import { openEstate } from "../../src/resources/index.ts";

// Assessing a large router takes seconds. Only between steps can other calls be served, and a deadline be met.

/** An estate whose call is stopped as soon as anything else gets a turn. */
function stoppedAtFirstTurn() {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error("out of time")));
  return openEstate({ read: async () => ({ data: [] }) } as any, { signal: controller.signal });
}

test("an assessment gives way between steps, and stops with its call", async () => {
  await expect(assessSteps(stoppedAtFirstTurn(), [{}, {}])).rejects.toThrow("out of time");
});

test("a drain gives way between legs, and stops with its call", async () => {
  const estate = stoppedAtFirstTurn();
  const legs: any = ["a", "b"].map((uuid) => ({ connection: { uuid } }));
  const request = { network: await readNetwork(estate, []), affected: new Set<string>(), legs, included: [] };
  await expect(planDrain(estate, request)).rejects.toThrow("out of time");
});
