import { expect, onTestFinished, test, vi } from "vitest";
import { Transport } from "../../src/fabric/client/transport.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { impactSetup, planOf } from "../network/support.ts";
import { workingChange } from "../resources/working-specs.ts";
import { onRamp, sharedLan } from "./plan/plans.ts";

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

function changesOn({ simulator, resize, bgp }: any): Record<string, any> {
  const bfd = { bfd_enabled: true, bfd_interval_ms: 300 };
  const legs = ["prod-aws-pri", "prod-aws-sec"];
  return {
    ...Object.fromEntries(CHANGE_TYPES.map(({ name }) => [name, workingChange(simulator, name)])),
    cut: resize("prod-aws-pri", 500),
    shut: bgp("prod-aws-pri"),
    upgrade: planOf(...legs.map((leg) => resize(leg, 2000))),
    shutBoth: planOf(...legs.map((leg) => bgp(leg))),
    bfdOnBoth: planOf(...legs.map((leg) => bgp(leg, bfd))),
    onRamp: onRamp(simulator),
    sharedLan: sharedLan(simulator),
  };
}

// From a rule to its policy's connections, their routers, the other connections there, their policies and those rules.
const EDITS_A_RULE = /^route_(filter_rule_update|aggregation_rule)/;

test.each([40, 2000])(
  "a proposal takes at most four round trips, or five to edit a rule, among %i connections",
  async (connections) => {
    const broker = await impactSetup({ connections });
    // The large estate puts more alert rules on one stream than the 50 that Fabric allows, and so more than a page.
    const { estate } = broker;
    for (const stream of estate.streams)
      for (const rule of estate.under("alertRules", stream.uuid).slice(50)) estate.remove("alertRules", rule.uuid);
    const waves = inWaves();
    const tooMany: Record<string, string[]> = {};
    for (const [name, change] of Object.entries(changesOn(broker))) {
      // These examples rest on which connections the small estate has on a stream.
      if (connections > 40 && /^(stream_asset|alert_rule)/.test(name)) continue;
      waves.length = 0;
      await broker.propose(change);
      if (waves.length > (EDITS_A_RULE.test(name) ? 5 : 4))
        tooMany[name] = waves.map((wave) => [...new Set(wave)].join());
    }
    expect(tooMany).toEqual({});
    expect(waves.length).toBeGreaterThan(0);
  },
  120_000,
);
