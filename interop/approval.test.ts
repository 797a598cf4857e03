import { describe, expect, test } from "vitest";
import { sharedLan } from "../test/broker/plan/plans.ts";
import { EXAMPLE } from "../test/support/broker.ts";
import { EVERY_TOOLSET, environmentFor, simulate } from "../test/support/harness.ts";
import { Visitor } from "../test/support/remote.ts";
import { startRemote, startRemoteOnHttps, withToken } from "./support/remote.ts";
import { type HostName, startSession } from "./support/sessions.ts";

const NO_RISK = "No risk to the network was found.";
const ORDER = {
  what: "an order",
  change: () => EXAMPLE,
  lead: [
    NO_RISK,
    'Order 500 Mbps connection "dc-port-to-aws": 130 USD/mo',
    'From "dc-port-1" to "Example Cloud On-Ramp"',
  ],
  onPage: ['"dc-port-to-aws"', "130 USD a month more", "dc-port-1 to Example Cloud On-Ramp: 500 Mbps"],
  creates: ["dc-port-to-aws"],
};
const PLAN = {
  what: "a plan",
  change: sharedLan,
  lead: [NO_RISK, "Plan: create 1 network, 3 connections", "Total: +"],
  onPage: ["Plan: create 1 network, 3 connections", "USD a month more"],
  creates: ["shared-lan", "lan-port", "lan-secondPort", "lan-remotePort"],
};
type Order = typeof ORDER | typeof PLAN;
const ENDED = /The confirmation is \w+|The proposal failed/;

async function locally(host: HostName, order: Order, env = {}) {
  const simulator = await simulate();
  const install = { args: ["--toolsets", EVERY_TOOLSET], env: environmentFor(simulator, { env }) };
  return { simulator, session: await startSession(host, order.change(simulator), install) };
}

async function remotely(host: HostName, order: Order, start = startRemoteOnHttps) {
  const remote = await start();
  const install = { args: ["--url", await withToken(remote)] };
  return { ...remote, session: await startSession(host, order.change(remote.simulator), install) };
}

function expectLead(shown: string, { lead }: Order) {
  for (const line of lead) expect(shown).toContain(line);
}

async function expectCreated(simulator: any, { creates }: Order) {
  const created = () => simulator.writes().map(({ body, status }: any) => status < 300 && body.name);
  await expect.poll(created, { timeout: 60_000 }).toEqual(creates);
}

async function reviewPage(simulator: any, address: string) {
  const visitor = new Visitor(address);
  const page = await visitor.open(address, simulator.accounts.admin);
  return { text: page.text.replaceAll("&quot;", '"'), approve: () => visitor.submit(page, { decision: "approve" }) };
}

async function approveOnPage(simulator: any, address: string, order: Order) {
  const page = await reviewPage(simulator, address);
  for (const words of ["No risk to the network was found", ...order.onPage]) expect(page.text).toContain(words);
  for (const name of order.creates) expect(page.text).toContain(`name = "${name}"`);
  expect(simulator.writes()).toEqual([]);
  await page.approve();
  await expectCreated(simulator, order);
}

describe.each([
  { host: "claude-code", yes: ["Right", "Down", "Enter", "Enter"], decline: ["Right", "Right", "Enter"] },
  { host: "codex", yes: ["Down", "Enter"], decline: ["Down", "Enter"] },
] as const)("$host at 80x24", ({ host, yes, decline }) => {
  test("locally, Enter throughout orders nothing, and the page that opened takes the order", async () => {
    const { simulator, session } = await locally(host, ORDER);
    await session.askForOrder();
    expect(await session.enterUntil(ENDED)).toContain("The confirmation is pending");
    await approveOnPage(simulator, session.opened()[0]!, ORDER);
  });

  test("locally, a plan is approved in the browser while the host waits", async () => {
    const { simulator, session } = await locally(host, PLAN);
    await session.askForOrder();
    expect(await session.enterUntil(() => session.opened().length > 0)).not.toContain("Send exactly this");
    await approveOnPage(simulator, session.opened()[0]!, PLAN);
    await session.showing(/The confirmation is accepted/);
  });

  test.each([ORDER, PLAN])("remotely, the link to $what shows its lead, and Enter only opens it", async (order) => {
    const { simulator, session } = await remotely(host, order);
    await session.askForOrder();
    expectLead(await session.enterUntil(/account\/changes\/change-/), order);
    expect(await session.enterUntil(ENDED)).toContain("The confirmation is pending");
    await approveOnPage(simulator, session.opened()[0]!, order);
  });

  test("remotely, declining the link closes the page", async () => {
    const { simulator, session } = await remotely(host, ORDER);
    await session.askForOrder();
    const [address] = /https:\S+change-\w+/.exec(await session.enterUntil(/https:\S+change-\w+/))!;
    await session.press(...decline);
    await session.showing(/The confirmation is declined/);
    expect((await (await reviewPage(simulator, address)).approve()).text).toContain("You had already declined this");
    expect(simulator.writes()).toEqual([]);
  });

  test.each([ORDER, PLAN])(
    "set to forms, $what shows its lead, Enter declines it and a yes places it",
    async (order) => {
      const { simulator, session } = await locally(host, order, { EQUINIX_MCP_APPROVAL: "form" });
      await session.askForOrder();
      const form = await session.enterUntil(/No, send nothing/);
      expectLead(form, order);
      // Once a host shows the whole form, it no longer needs the browser.
      expect(form).not.toContain("Request SHA-256");
      expect(await session.enterUntil(ENDED)).toContain("The confirmation is declined");
      expect(simulator.writes()).toEqual([]);

      await session.askForOrder();
      await session.enterUntil(/No, send nothing/);
      await session.press(...yes);
      await session.showing(/The confirmation is accepted/);
      await expectCreated(simulator, order);
    },
  );
});

test("Codex declines a plain http link unseen, so the page stays open", async () => {
  const { simulator, session, url } = await remotely("codex", ORDER, startRemote);
  await session.askForOrder();
  const screen = await session.enterUntil(ENDED);
  expect([screen, session.opened()]).toEqual([expect.stringContaining("The confirmation is pending"), []]);
  await approveOnPage(simulator, new URL(/\/account\/changes\/change-\w+/.exec(screen)![0], url).href, ORDER);
});
