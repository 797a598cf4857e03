import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { OPERATION_IDS, operationOf } from "../../src/fabric/catalogue.ts";
import { Account, Endpoint } from "../../src/fabric/client/account.ts";
import { startProbe } from "../../src/fabric/client/prober.ts";
import { Writer } from "../../src/fabric/client/writer.ts";
import { skipAhead } from "../support/clock.ts";
import { connect, simulate, spawnServer } from "../support/harness.ts";

const PORTS = { operation: "getPorts" } as const;
const ALWAYS = Number.POSITIVE_INFINITY;

function accountAt(url: string, credentials: any, { timeoutMs = 30_000, concurrency = 8 } = {}) {
  const endpoint = new Endpoint(url, timeoutMs);
  onTestFinished(() => endpoint.close());
  return new Account(endpoint, credentials, concurrency);
}

async function setup(options = {}) {
  const simulator = await simulate({ connections: 4 });
  const account = accountAt(simulator.url, simulator.accounts.admin, options);
  const count = (operation: string) => simulator.requests.filter((request) => request.operation === operation).length;
  return { simulator, account, reader: account.reader, count };
}

/** A server of the test's own, for what the simulator cannot show. */
async function listening(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as any).port}` };
}

describe("tokens", () => {
  test("sixteen first calls share one token request, and so do sixteen that meet a 401", async () => {
    const { simulator, reader, count } = await setup();
    const burst = () => Promise.all(Array.from({ length: 16 }, () => reader.read(PORTS)));
    await burst();
    expect(count("token")).toBe(1);
    simulator.expireTokens();
    await burst();
    expect(count("token")).toBe(2);
  });

  test("a token is renewed before it expires", async () => {
    const { simulator, reader, count } = await setup();
    await reader.read(PORTS);
    skipAhead(3_500_000);
    await reader.read(PORTS);
    expect([count("token"), simulator.requests.filter((request) => request.status === 401)]).toEqual([2, []]);
  });

  test("a read that meets only 401s ends with its retries, and the credentials are not blamed", async () => {
    const { simulator, reader, count } = await setup();
    simulator.inject({ ...PORTS, status: 401, times: ALWAYS });
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code: "token_rejected" });
    expect([count("token"), count("getPorts")]).toEqual([5, 8]);
  });

  test("refused credentials are sent once, ever, and are not repeated in the error", async () => {
    const simulator = await simulate({ connections: 0 });
    simulator.inject({ operation: "token", status: 400, body: { error_message: "Wrong secret wrong-secret" } });
    const { refused } = await connect(simulator, { env: { EQUINIX_API_CLIENTSECRET: "wrong-secret" } });
    for (let call = 0; call < 6; call++) {
      const error = await refused("fabric_search", { resource: "metros" });
      expect(error.error).toBe("credentials_refused");
      expect(JSON.stringify(error)).not.toContain("wrong-secret");
    }
    expect(simulator.requests).toHaveLength(1);
  });

  test("a 429 from the token endpoint is waited out, and a 503 is retried", async () => {
    const { simulator, reader, count } = await setup();
    simulator.inject({ operation: "token", status: 429 });
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code: "rate_limited" });
    expect(count("token")).toBe(1);
    skipAhead(61_000);
    simulator.inject({ operation: "token", status: 503 });
    await reader.read(PORTS);
    expect(count("token")).toBe(3);
  });

  test("a 429 from the token endpoint stops calls for five minutes at most, whatever it asks for", async () => {
    const { simulator, reader, count } = await setup();
    simulator.inject({ operation: "token", status: 429, headers: { "retry-after": "86400" } });
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code: "rate_limited" });
    skipAhead(240_000);
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code: "rate_limited" });
    expect(count("token")).toBe(1);
    skipAhead(301_000);
    await reader.read(PORTS);
  });

  test("a ready token is used as it is", async () => {
    const simulator = await simulate({ connections: 0 });
    const { reader } = accountAt(simulator.url, { token: simulator.issueToken() });
    await reader.read(PORTS);
    simulator.expireTokens();
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code: "credentials_refused" });
    expect(simulator.requests.map((request) => request.operation)).toEqual(["getPorts", "getPorts"]);
  });
});

describe("reads", () => {
  test.each([
    { status: 429, headers: { "retry-after": "0" } },
    { status: 500 },
    { status: 503 },
    { reset: true },
    { truncate: true },
    { html: true },
  ])("are retried after %j", async (fault) => {
    const { simulator, reader, count } = await setup();
    simulator.inject({ ...PORTS, ...fault, times: 2 });
    expect(await reader.read(PORTS)).toHaveProperty("data");
    expect(count("getPorts")).toBe(3);
  });

  test.each([
    [{ status: 400 }, "fabric_refused", 1],
    [{ status: 403 }, "forbidden_by_account", 1],
    [{ status: 429, headers: { "retry-after": "3600" } }, "rate_limited", 1],
    [{ status: 502, body: `<html>${"x".repeat(20_000)}</html>` }, "fabric_unavailable", 4],
    [{ status: 200, body: "<html>Sign in</html>" }, "fabric_unavailable", 4],
    [{ status: 302, headers: { location: "/fabric/v4/metros" } }, "fabric_unavailable", 1],
  ])("give up after %#", async (fault, code, requests) => {
    const { simulator, reader } = await setup();
    simulator.inject({ ...PORTS, ...fault, times: ALWAYS });
    await expect(reader.read(PORTS)).rejects.toMatchObject({ code, message: expect.not.stringContaining("html") });
    expect(simulator.requests).toHaveLength(1 + requests);
  });

  test("time out with a clear message", async () => {
    const { url } = await listening(() => {});
    await expect(accountAt(url, { token: "t" }, { timeoutMs: 100 }).reader.read(PORTS)).rejects.toThrow(
      "did not answer getPorts (timed out)",
    );
  });

  test("are cancelled at the socket", async () => {
    const call = new AbortController();
    const { server, url } = await listening(() => call.abort());
    const closed = once(server, "connection").then(([socket]) => new Promise((resolve) => socket.on("close", resolve)));
    await expect(accountAt(url, { token: "t" }).reader.read(PORTS, call.signal)).rejects.toMatchObject({
      name: "AbortError",
    });
    await closed;
  });

  test("stay under the account's bound, which a 429 lowers", async () => {
    let [open, most, limited] = [0, 0, false];
    const { url } = await listening((_, response) => {
      most = Math.max(most, ++open);
      const status = limited ? 429 : 200;
      limited = false;
      setTimeout(() => {
        open--;
        response.writeHead(status).end("{}");
      }, 30);
    });
    const { reader } = accountAt(url, { token: "t" }, { concurrency: 8 });
    const mostAtOnce = async (calls: number) => {
      most = 0;
      await Promise.all(Array.from({ length: calls }, () => reader.read(PORTS)));
      return most;
    };
    expect(await mostAtOnce(40)).toBeLessThanOrEqual(8);
    limited = true;
    await reader.read(PORTS);
    expect(await mostAtOnce(8)).toBeLessThanOrEqual(5);
  });

  test("are never cached, not even those of reference data", async () => {
    const { simulator, reader, count } = await setup();
    for (const each of [reader, reader, accountAt(simulator.url, simulator.accounts.other).reader]) {
      await Promise.all([each.read({ operation: "getMetros" }), each.read(PORTS)]);
    }
    expect([count("getMetros"), count("getPorts")]).toEqual([3, 3]);
  });

  test.each(["..", ".", "", "../routers/x", "a/b", "%2e%2e", "DC?x=1"])("refuse the path value %j", async (value) => {
    const { simulator, reader } = await setup();
    for (const call of [
      { operation: "getPortByUuid", path: { portId: value } },
      { operation: "getMetroByCode", path: { metroCode: value } },
    ] as const) {
      await expect(reader.read(call)).rejects.toMatchObject({ code: "invalid_arguments" });
    }
    expect(simulator.requests.filter((request) => request.operation !== "token")).toEqual([]);
  });

  test("go through HTTPS_PROXY", async () => {
    const simulator = await simulate({ connections: 0 });
    const proxy = await listening(() => {});
    const tunnels: string[] = [];
    proxy.server.on("connect", (request, socket) => {
      tunnels.push(request.url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    const address = new URL(simulator.url).host;
    const { refused } = await spawnServer(simulator, {
      env: { EQUINIX_API_ENDPOINT: `https://${address}`, HTTPS_PROXY: proxy.url },
    });
    expect((await refused("fabric_search", { resource: "metros" })).error).toBe("fabric_unreachable");
    expect(new Set(tunnels)).toEqual(new Set([address]));
  });
});

test("each client refuses the others' operations, and a dry run goes only where there is one", async () => {
  const { simulator, account, reader } = await setup();
  const writer = new Writer(account);
  for (const operation of OPERATION_IDS) {
    const { kind, dryRun } = operationOf(operation);
    if (kind !== "read") await expect(reader.read({ operation })).rejects.toThrow("not a read");
    if (kind !== "read") await expect(writer.readRaw({ operation })).rejects.toThrow("not a read");
    if (kind !== "probe") await expect(startProbe(account, { operation })).rejects.toThrow("not a probe");
    if (kind !== "write") await expect(writer.send({ operation }, Date.now())).rejects.toThrow("not a write");
    if (kind === "write" && !dryRun) await expect(writer.dryRun({ operation })).rejects.toThrow("no dry run");
  }
  await expect(writer.send({ operation: "deleteConnectionByUuid" as any }, Date.now())).rejects.toThrow(
    "not in the operation catalogue",
  );
  expect(simulator.requests).toEqual([]);
});
