import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { AccountName, Simulator } from "../../../src/simulator/index.ts";
import { at, type JsonRecord, listAt, textAt } from "../../../src/util/json.ts";
import { signIn } from "../../../test/support/remote-core.ts";

// What the injected faults may make of a call. Any other error is a finding.
const EXPECTED_ERRORS = ["fabric_unavailable", "fabric_unreachable", "rate_limited", "outcome_unknown"];

class Interrupted extends Error {}

/** Who proposed each change. */
const proposers = new Map<unknown, AccountName>();

async function priceSeenBy(simulator: Simulator, account: AccountName, body: unknown): Promise<unknown> {
  const headers = { authorization: `Bearer ${simulator.issueToken(account)}`, "content-type": "application/json" };
  const url = `${simulator.url}/fabric/v4/prices/search`;
  return at(
    await (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json(),
    "data",
    0,
    "charges",
  );
}

/**
 * One client under its own grant. Neighbours belong to different organisations, and each has a network of the same
 * name, so the same words must get each a different answer.
 */
export async function connectUser(simulator: Simulator, url: string, number: number) {
  const account: AccountName = number % 2 ? "other" : number % 4 ? "operator" : "admin";
  const estate = account === "other" ? simulator.otherEstate : simulator.estate;
  const name = `soak-${Math.floor(number / 2)}-net`;
  const notifications = [{ type: "ALL", emails: ["noc@example.com"] }];
  const { uuid } = estate.add("networks", { name, type: "EVPLAN", scope: "GLOBAL", state: "INACTIVE", notifications });
  const connections = estate.connections.map((row) => row.uuid).sort();
  const { body: priceQuery } = simulator.sampleCall("searchPrices");
  const price = await priceSeenBy(simulator, account, priceQuery);
  assert.ok(price);

  const { token } = await signIn(url, simulator.accounts[account], { level: "fabricOperator" });
  const modern = number % 8 < 4 ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "soak", version: "1" }, { capabilities: { elicitation: { form: {} } }, ...modern });
  const forms: string[] = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    forms.push(params.message);
    return { action: "accept", content: { confirm: true } };
  });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));

  let calls = 0;
  async function call(tool: string, args: JsonRecord): Promise<unknown> {
    calls++;
    const { structuredContent } = await client.callTool({ name: tool, arguments: args });
    const error = textAt(structuredContent, "error") ?? "";
    if (EXPECTED_ERRORS.includes(error)) throw new Interrupted(error);
    return structuredContent;
  }
  function expectAt(result: unknown, path: (string | number)[], expected: unknown) {
    assert.deepEqual(
      at(result, ...path),
      expected,
      `${account} ${name}: ${path} is wrong in ${JSON.stringify(result)}`,
    );
  }

  const jobs = {
    async get() {
      expectAt(await call("fabric_get", { resource: "networks", id: name }), ["uuid"], uuid);
    },
    async search() {
      const result = await call("fabric_search", {
        resource: "connections",
        status: "ALL",
        fields: "uuid",
        limit: 100,
      });
      assert.deepEqual(listAt(result, "rows").flat().sort(), connections, `${account} ${name} got other connections`);
    },
    // Prices differ between the organisations.
    async price() {
      const result = await call("fabric_read", { operation: "searchPrices", arguments: { body: priceQuery } });
      expectAt(result, ["data", 0, "charges"], price);
    },
    async miss() {
      const id = `missing-${randomUUID()}`;
      const result = await call("fabric_get", { resource: "networks", id });
      expectAt(result, ["error"], "not_found");
      assert.match(textAt(result, "message") ?? "", new RegExp(id));
    },
    async change() {
      const email = `${randomUUID()}@example.com`;
      const spec = { uuid, notification_emails: [email] };
      const proposal = await call("fabric_propose_change", { change_type: "network_update", spec });
      expectAt(proposal, ["after", "notification_emails"], [email]);
      proposers.set(at(proposal, "change_id"), account);
      forms.length = 0;
      const outcome = await call("fabric_confirm_change", { confirm_token: at(proposal, "confirm_token") });
      assert.ok(forms.length === 1 && forms[0]?.includes(email), `${account} ${name} was shown ${forms}`);
      expectAt(outcome, ["change_id"], at(proposal, "change_id"));
      expectAt(outcome, ["executed"], true);
      expectAt(estate.get("networks", String(uuid)), ["notifications", 0, "emails"], [email]);
    },
    async history() {
      const result = await call("fabric_get_change", {});
      expectAt(result, ["error"], undefined);
      for (const line of listAt(result, "changes"))
        assert.equal(proposers.get(at(line, "change_id")) ?? account, account);
    },
  };

  return {
    calls: () => calls,
    close: () => client.close(),
    /** Does one job and checks its replies. Gives the job's name, or the fault that interrupted it. */
    async work(choice: number): Promise<string> {
      const entries = Object.entries(jobs);
      const [job, run] = entries[Math.floor(choice * entries.length)] ?? ["get", jobs.get];
      return run().then(
        () => job,
        (error) => (error instanceof Interrupted ? error.message : Promise.reject(error)),
      );
    },
  };
}
