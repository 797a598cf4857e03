import { describe, expect, it } from "vitest";
import { startSimulator } from "../../src/simulator/index.ts";
import { refusal, start } from "./support.ts";

const rename = [{ op: "replace", path: "/name", value: "renamed" }];

async function signIn(url: string, { clientId, clientSecret }: { clientId: string; clientSecret: string }) {
  const body = JSON.stringify({ grant_type: "client_credentials", client_id: clientId, client_secret: clientSecret });
  const response = await fetch(`${url}/oauth2/v1/token`, {
    method: "POST",
    body,
    headers: { "content-type": "application/json" },
  });
  return { status: response.status, body: (await response.json()) as any };
}

describe("access", () => {
  it("issues tokens that expire", async () => {
    const { sim, call } = await start({ tokenSeconds: 600 });
    const { body } = await signIn(sim.url, sim.accounts.viewer);
    const read = () => call("GET", "metros", undefined, { authorization: `Bearer ${body.access_token}` });
    expect(body).toMatchObject({ token_timeout: "600", user_name: "viewer@example.com" });
    expect((await read()).status).toBe(200);
    sim.advance(600_000);
    expect(await read()).toMatchObject({ status: 401, body: { fault: {} } });
  });

  it("locks a user after five wrong secrets in a row", async () => {
    const { sim } = await start();
    const { admin, viewer } = sim.accounts;
    const statusAfter = async (failures: number) => {
      for (let n = 0; n < failures; n++) await signIn(sim.url, { ...admin, clientSecret: "wrong" });
      return (await signIn(sim.url, admin)).status;
    };
    expect([await statusAfter(4), await statusAfter(4), await statusAfter(5)]).toEqual([200, 200, 400]);
    expect((await signIn(sim.url, viewer)).status).toBe(200);
  });

  it("refuses wrong credentials, and those of a disabled account with its tokens", async () => {
    const { sim, call, clientFor } = await start();
    expect((await signIn(sim.url, { ...sim.accounts.admin, clientSecret: "wrong" })).status).toBe(400);
    sim.disableAccount("admin");
    expect((await signIn(sim.url, sim.accounts.admin)).status).toBe(400);
    expect((await call("GET", "metros")).status).toBe(401);
    const viewer = clientFor("viewer");
    expect((await viewer("GET", "metros")).status).toBe(200);
    sim.expireTokens();
    expect((await viewer("GET", "metros")).status).toBe(401);
  });

  it.each([
    ["viewer", [403, 403, 403]],
    ["operator", [202, 403, 403]],
    ["admin", [202, 200, 200]],
  ] as const)("holds the %s to its role", async (account, statuses) => {
    const { ids, clientFor, order } = await start();
    const call = clientFor(account);
    const path = `connections/${ids.routerConnection}`;
    const replies = [
      await call("PATCH", path, rename),
      await call("POST", "connections?dryRun=true", order()),
      await call("DELETE", path),
    ];
    expect(replies.map(({ status }) => status)).toEqual(statuses);
  });

  it("shows the second organisation nothing of the first", async () => {
    const { sim, ids, clientFor, order } = await start();
    const other = clientFor("other");
    const own = [...sim.estate.connections, ...sim.estate.ports].map((row) => String(row.uuid));
    const seen = (await other("POST", "connections/search", {})).text + (await other("GET", "ports")).text;
    expect(seen).toContain(sim.otherEstate.connections[0]?.uuid);
    expect(own.filter((uuid) => seen.includes(uuid))).toEqual([]);
    expect((await other("GET", `connections/${ids.routerConnection}`)).status).toBe(400);
    expect(refusal(await other("POST", "connections", order()))).toContain("/port/uuid");
    expect((await other("GET", "streams")).status).toBe(403);
  });

  it("refuses a size that it cannot hold", async () => {
    await expect(startSimulator({ connections: 50_001 })).rejects.toThrow("from 0 to 50000");
  });
});

describe("injected faults", () => {
  it("strike the named operation the given number of times", async () => {
    const { sim, call } = await start();
    sim.inject({ operation: "getMetros", times: 2, status: 429, headers: { "retry-after": "1" } });
    expect((await call("GET", "ports")).status).toBe(200);
    expect((await call("GET", "metros")).headers.get("retry-after")).toBe("1");
    await call("GET", "metros");
    await call("GET", "metros");
    expect(sim.requests.map(({ status }) => status)).toEqual([200, 429, 429, 200]);
  });

  it.each([
    ["before", 40],
    ["after", 41],
  ] as const)("drop the socket %s the work", async (when, connections) => {
    const { sim, call, order } = await start();
    sim.inject({ operation: "createConnection", dryRun: false, when, reset: true });
    expect((await call("POST", "connections?dryRun=true", order())).status).toBe(200);
    await expect(call("POST", "connections", order())).rejects.toThrow();
    expect(sim.estate.connections).toHaveLength(connections);
    expect(sim.writes()).toHaveLength(1);
  });

  it("hold a request at a gate", async () => {
    const { sim, call, order } = await start();
    let open = () => {};
    const gate = new Promise<void>((resolve) => {
      open = resolve;
    });
    sim.inject({ gate });
    const reply = call("POST", "connections", order());
    await sim.waitFor(({ operation }) => operation === "createConnection");
    expect(sim.estate.connections).toHaveLength(40);
    open();
    expect((await reply).status).toBe(201);
  });

  it("strike the same requests for the same seed", async () => {
    const run = async () => {
      const { sim, call } = await start({ seed: 7, connections: 0 });
      sim.inject({ probability: 0.5, status: 503 });
      for (let index = 0; index < 20; index++) await call("GET", "health");
      return sim.requests.map(({ status }) => status);
    };
    const statuses = await run();
    expect(new Set(statuses)).toEqual(new Set([200, 503]));
    expect(await run()).toEqual(statuses);
  });
});
