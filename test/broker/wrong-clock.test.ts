import { join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { FabricClock } from "../../src/fabric/client/clock.ts";
import { openDatabase } from "../../src/store/open.ts";
import { brokerOptions, NETWORK, withBroker } from "../support/broker.ts";
import { connect, scratchDir, simulate } from "../support/harness.ts";

const REAL = { operation: "createNetwork", dryRun: false };
const MINUTE = 60_000;

async function setup(fabricAheadMs: number) {
  const [simulator, folder] = [await simulate(), scratchDir()];
  simulator.advance(fabricAheadMs);
  const elsewhere = withBroker(await connect(simulator, brokerOptions()));
  const here = withBroker(await connect(simulator, brokerOptions({ env: { EQUINIX_MCP_DATA_DIR: folder } })));
  /** Makes the entries what format 2's first release stored. */
  async function forgetFabricTime() {
    const { db, close } = await openDatabase({ file: join(folder, "data.sqlite") });
    await sql`update journal set record = json_remove(record, '$.notCreatedBefore')`.execute(db).finally(close);
  }
  return { simulator, elsewhere, forgetFabricTime, ...here };
}

describe.each([
  ["5 minutes slow", 5 * MINUTE + 437],
  ["3 seconds slow", 3210],
  ["5 minutes fast", -5 * MINUTE - 437],
])("with this machine's clock %s", (_, aheadMs) => {
  test("a create that never happened is not matched to a twin made a moment before", async () => {
    const { simulator, elsewhere, propose, confirm, getChange, forgetFabricTime } = await setup(aheadMs);
    const proposal = await propose(NETWORK);
    await elsewhere.change(NETWORK);
    simulator.inject({ ...REAL, status: 502 });
    expect(await confirm(proposal)).toMatchObject({ state: "outcome_unknown", executed: null });
    await forgetFabricTime();
    expect((await getChange(proposal)).state).toBe("outcome_unknown");
  });

  test("a create that did happen is found, and not its twin", async () => {
    const { simulator, elsewhere, propose, confirm } = await setup(aheadMs);
    const proposal = await propose(NETWORK);
    const twin = await elsewhere.change(NETWORK);
    simulator.inject({ ...REAL, status: 502, when: "after" });
    const found = await confirm(proposal);
    expect(found.executed).toBe(true);
    expect(found.result.uuid).not.toBe(twin.result.uuid);
  });
});

test("an entry without Fabric's time is still found", async () => {
  const { simulator, propose, confirm, getChange, forgetFabricTime } = await setup(0);
  const proposal = await propose(NETWORK);
  simulator.inject({ ...REAL, status: 502, when: "after" });
  simulator.inject({ operation: "searchNetworks", status: 403, times: 3 });
  expect((await confirm(proposal)).state).toBe("outcome_unknown");
  await forgetFabricTime();
  expect((await getChange(proposal)).state).toBe("executed");
});

test("a service token's expiry is counted from Fabric's time", async () => {
  const { simulator, change } = await setup(600 * MINUTE);
  const access_point = { port_uuid: simulator.ids.port, link_protocol: { type: "dot1q", vlan_tag: 1700 } };
  const spec = { type: "VC_TOKEN", name: "for-a-partner", issuer_side: "z_side", access_point, expiry_days: 2 };
  const before = simulator.now();
  await change({ change_type: "service_token_create", spec });
  const countedFrom = Date.parse(simulator.writes()[0].body.expirationDateTime) - 2 * 24 * 60 * MINUTE;
  expect(countedFrom).toBeGreaterThan(before - MINUTE);
  expect(countedFrom).toBeLessThan(simulator.now() + MINUTE);
});

describe("the clock", () => {
  const replyAt = (time: number, more = {}, status = 200) => ({
    status,
    headers: { date: new Date(time).toUTCString(), "content-type": "application/json", ...more },
  });

  test("bounds the true offset, however slow the replies, and starts again when a clock is set", () => {
    let now = 1_800_000_000_000;
    const spy = vi.spyOn(Date, "now").mockImplementation(() => now);
    onTestFinished(() => spy.mockRestore());
    const delay = fc.nat(30_000);
    const offsets = fc.array(fc.constantFrom(-3_600_123, -300_500, 300_999, 7_200_001), { minLength: 1 });
    const property = fc.property(offsets, fc.array(fc.tuple(delay, delay), { minLength: 1 }), (offsets, trips) => {
      const clock = new FabricClock();
      for (const offset of offsets) {
        for (const [there, back] of [...trips, [0, 0]]) {
          const askedAt = now;
          now += there + back;
          clock.learn(replyAt(askedAt + there + offset), askedAt);
          expect(clock.offset.least).toBeLessThanOrEqual(offset);
          expect(clock.offset.most).toBeGreaterThanOrEqual(offset);
        }
        expect(Math.abs(clock.now() - now - offset)).toBeLessThanOrEqual(1000);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test("takes no time from a gateway's page, an error or a cached reply, and keeps a right clock exact", () => {
    const [clock, wrong] = [new FabricClock(), Date.now() - 60 * MINUTE];
    const askedAt = Date.now();
    clock.learn(replyAt(Date.now()), askedAt);
    clock.learn(replyAt(wrong, { "content-type": "text/html" }), askedAt);
    clock.learn(replyAt(wrong, {}, 502), askedAt);
    clock.learn(replyAt(wrong, { age: "3600" }), askedAt);
    clock.learn(replyAt(wrong, { date: "soon" }), askedAt);
    expect(clock.aheadMs).toBe(0);
  });
});
