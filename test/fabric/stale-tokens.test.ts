// Right credentials are never reported as refused, however many of their tokens end under one request.
import { expect, test } from "vitest";
import { brokerSetup, NETWORK } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";

const search = (resource: string) => ["fabric_search", { resource }] as const;
const isPortSearch = ({ operation }: any) => operation === "getPorts";
const isCreate = ({ operation, dryRun }: any) => operation === "createNetwork" && !dryRun;

async function setup() {
  const broker = await brokerSetup({}, { connections: 0 });
  const { simulator, call } = broker;
  const statuses = (match: any) => simulator.requests.filter(match).map(({ status }) => status);
  /** Holds back the 401 for one request while another call gets the next token, which then ends too. */
  function outliveTwoTokens(match: any): void {
    const gate = simulator.waitFor(match).then(async () => {
      simulator.expireTokens();
      await call(...search("metros"));
      simulator.expireTokens();
    });
    simulator.inject({ match, gate, status: 401 });
  }
  return { ...broker, statuses, outliveTwoTokens };
}

test("a read whose replay meets another call's token, which has ended too, is answered", async () => {
  const { call, statuses, outliveTwoTokens } = await setup();
  outliveTwoTokens(isPortSearch);
  expect((await call(...search("ports"))).total).toBeGreaterThan(0);
  expect(statuses(isPortSearch).filter((status) => status !== 401)).toEqual([200]);
});

test("a write's one replay has a token of its own, and not another call's that has ended too", async () => {
  const { change, statuses, outliveTwoTokens } = await setup();
  outliveTwoTokens(isCreate);
  expect(await change(NETWORK)).toMatchObject({ executed: true });
  expect(statuses(isCreate)).toEqual([401, 202]);
});

test("a write whose new token ends on its way is not sent a third time, and can be proposed again", async () => {
  const { simulator, change, statuses } = await setup();
  simulator.inject({ match: isCreate, status: 401, times: 2, beforeReply: simulator.expireTokens });
  const outcome = await change(NETWORK);
  expect(outcome).toMatchObject({ error: "token_rejected", executed: false });
  expect(outcome.message).toContain("Equinix accepted the credentials");
  expect(statuses(isCreate)).toEqual([401, 401]);
  expect((await change(NETWORK)).executed).toBe(true);
});

test("a token's life is counted from its request, so one that came slowly is not used past its end", async () => {
  const { simulator, call, statuses } = await setup();
  function pass(seconds: number) {
    skipAhead(seconds * 1000);
    simulator.advance(seconds * 1000);
  }
  simulator.inject({ operation: "token", when: "after", beforeReply: () => pass(1000) });
  await call(...search("metros"));
  pass(3000);
  await call(...search("ports"));
  expect(statuses(isPortSearch)).toEqual([200]);
});

test("a 401 that lasts ends an insight call, and is not left as a gap in its answer", async () => {
  const { simulator, refused } = await setup();
  simulator.inject({ operation: "searchCloudRouters", status: 401, times: Number.POSITIVE_INFINITY });
  expect((await refused("fabric_check_health", {})).error).toBe("token_rejected");
});
