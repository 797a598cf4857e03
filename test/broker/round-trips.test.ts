import { expect, onTestFinished, test, vi } from "vitest";
import { Transport } from "../../src/fabric/client/transport.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { workingChange } from "../resources/working-specs.ts";
import { brokerSetup } from "../support/broker.ts";
import { onRamp, plan, sharedLan, step } from "./plan/plans.ts";

/** Holds every reply until all the requests that are out have theirs, and so counts round trips without a clock. */
function inWaves() {
  const waves: string[][] = [];
  let [asked, held]: [string[], (() => void)[]] = [[], []];
  async function releaseIfAllAnswered() {
    await new Promise(setImmediate);
    if (held.length === 0 || held.length < asked.length) return;
    waves.push(asked);
    const released = held;
    [asked, held] = [[], []];
    for (const release of released) release();
  }
  const send: any = Transport.prototype.retrying;
  const spy = vi.spyOn(Transport.prototype, "retrying").mockImplementation(function (this: any, call, ...rest) {
    asked.push(call.operation);
    const hold = () => new Promise<void>((release) => held.push(release) && releaseIfAllAnswered());
    return send.call(this, call, ...rest).finally(hold);
  });
  onTestFinished(() => spy.mockRestore());
  return waves;
}

function changesOn(simulator: any): Record<string, any> {
  const { estate } = simulator;
  const uuidOf = (name: string) => estate.connections.find((row) => row.name === name).uuid;
  const update = (name: string, fields: object) => step(name, "connection_update", { uuid: uuidOf(name), ...fields });
  const alone = ({ id: _, ...change }: any) => change;
  return {
    ...Object.fromEntries(CHANGE_TYPES.map(({ name }) => [name, workingChange(simulator, name)])),
    cut: alone(update("warehouse-pri", { bandwidth_mbps: 500 })),
    cutOnRouter: alone(update("prod-aws-pri", { bandwidth_mbps: 500 })),
    upgrade: plan(update("prod-aws-pri", { bandwidth_mbps: 2000 }), update("prod-aws-sec", { bandwidth_mbps: 2000 })),
    onRamp: onRamp(simulator),
    sharedLan: sharedLan(simulator),
  };
}

test.each([40, 2000])(
  "a proposal takes at most four round trips, among %i connections",
  async (connections) => {
    const { simulator, propose } = await brokerSetup({}, { connections });
    const waves = inWaves();
    const tooMany: Record<string, string[]> = {};
    let most = 0;
    for (const [name, change] of Object.entries(changesOn(simulator))) {
      waves.length = 0;
      await propose(change);
      most = Math.max(most, waves.length);
      if (waves.length > 4) tooMany[name] = waves.map((wave) => [...new Set(wave)].join());
    }
    expect(tooMany).toEqual({});
    expect(most).toBeGreaterThan(2);
  },
  120_000,
);
