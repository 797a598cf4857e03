import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort, HAS_CADDY, startCaddy } from "../support/caddy.ts";
import { scratchDir, simulate } from "../support/harness.ts";
import { listenOnLoopback, postForm, postMessage, signIn, spawnRemote, statusFor } from "../support/remote.ts";

const SEARCH = { id: 1, method: "tools/call", params: { name: "fabric_search", arguments: { resource: "ports" } } };

test("compose.yaml gives Caddy the Caddyfile, its public URL, and the replicas that it names", () => {
  const read = (name: string) => readFileSync(new URL(`../../${name}`, import.meta.url), "utf8");
  const [services, proxy] = read("compose.yaml").split(/^ {2}(?:proxy|database):$/m);
  expect(proxy).toContain("./Caddyfile:/etc/caddy/Caddyfile:ro");
  expect(proxy).toMatch(/^ +EQUINIX_MCP_PUBLIC_URL: \$/m);
  expect(proxy).not.toContain("command:");
  expect(services!.match(/replica-\d(?=: \*replica)/g)).toEqual(read("Caddyfile").match(/replica-\d(?=:8080)/g));
});

describe.skipIf(!HAS_CADDY)("behind Caddy", () => {
  async function deploy() {
    const simulator = await simulate();
    const origin = `http://127.0.0.1:${await freePort()}`;
    const env = {
      EQUINIX_MCP_PUBLIC_URL: origin,
      EQUINIX_MCP_DATA_DIR: scratchDir(),
      EQUINIX_MCP_CALLS_PER_MINUTE: "100000",
    };
    const replicas = [await spawnRemote(simulator, env), await spawnRemote(simulator, env)] as const;
    const ports = replicas.map(({ port }) => port);
    return { simulator, replicas, url: `${origin}/fabric`, startProxy: () => startCaddy(origin, ports) };
  }

  /** The statuses of this many calls, ten at a time. */
  async function statuses(url: string, token: string, count: number) {
    const all: number[] = [];
    while (all.length < count)
      all.push(...(await Promise.all(Array.from({ length: 10 }, () => statusFor(url, token)))));
    return all;
  }

  test("with one replica down from the start, a host signs in, refreshes, and loses no call", async () => {
    const { simulator, replicas, url, startProxy } = await deploy();
    await replicas[0].close();
    await startProxy();
    const { clientId, tokens } = await signIn(url, simulator.accounts.admin);
    const form = { grant_type: "refresh_token", client_id: clientId, refresh_token: tokens.refresh_token };
    const { access_token } = await postForm(url, "/oauth/token", form);
    expect(await statuses(url, access_token, 100)).toEqual(Array(100).fill(200));
  });

  test("when a replica is killed in mid-run, no later call fails, and the one it held is not sent again", async () => {
    const { simulator, replicas, url, startProxy } = await deploy();
    await startProxy();
    const { token } = await signIn(url, simulator.accounts.admin);
    const before = await statuses(url, token, 50);

    // Each replica takes one call, and both calls wait at Fabric until one replica is dead.
    let release = () => {};
    const gate = new Promise<void>((resolve) => {
      release = resolve;
    });
    simulator.inject({ operation: "getPorts", times: 2, gate });
    const searches = () => simulator.requests.filter(({ operation }) => operation === "getPorts").length;
    const held = [postMessage(url, token, SEARCH), postMessage(url, token, SEARCH)];
    await expect.poll(searches, { timeout: 30_000 }).toBe(2);
    await replicas[0].close("SIGKILL");
    release();

    const after = await statuses(url, token, 100);
    expect([...before, ...after]).toEqual(Array(150).fill(200));
    expect((await Promise.all(held)).map(({ status }) => status).sort()).toEqual([200, 502]);
    expect(searches()).toBe(2);
  });

  test("a rolling restart under load loses no call, not even a slow one", { timeout: 120_000 }, async () => {
    const { simulator, replicas, url, startProxy } = await deploy();
    await startProxy();
    const { token } = await signIn(url, simulator.accounts.admin);
    // The first replica holds one of these for longer than the five seconds that an unwatched server would give it.
    simulator.inject({ operation: "getPorts", times: 2, delayMs: 9000 });
    const slow = [1, 2].map(async () => (await postMessage(url, token, SEARCH)).status);
    const searches = () => simulator.requests.filter(({ operation }) => operation === "getPorts").length;
    await expect.poll(searches, { timeout: 30_000 }).toBe(2);

    const all: number[] = [];
    let isRestarting = true;
    const callers = Array.from({ length: 8 }, async () => {
      while (isRestarting && all.length < 20_000) {
        all.push(await statusFor(url, token));
        await sleep(20);
      }
    });
    await expect.poll(() => all.length, { timeout: 30_000 }).toBeGreaterThan(50);
    for (const { close, env, port } of replicas) {
      expect(await close("SIGTERM")).toBe(0);
      await spawnRemote(simulator, env, ["--port", String(port)]);
    }
    isRestarting = false;
    await Promise.all(callers);
    expect({ lost: all.filter((status) => status !== 200), slow: await Promise.all(slow) }).toEqual({
      lost: [],
      slow: [200, 200],
    });
  });

  /** Caddy before two stand-ins for replicas, which record what reaches them. */
  async function beforeStandIns(first: RequestListener) {
    const received: string[] = [];
    const ports: number[] = [];
    for (const answer of [first, (_, response) => response.end()] satisfies RequestListener[]) {
      const server = createServer(async (request, response) => {
        if (request.url !== "/readyz") received.push(await text(request));
        answer(request, response);
      });
      onTestFinished(() => void server.close().closeAllConnections());
      ports.push(await listenOnLoopback(server));
    }
    const origin = `http://127.0.0.1:${await freePort()}`;
    await startCaddy(origin, ports);
    async function fourTimes(method: string) {
      const all: number[] = [];
      for (const body of ["a", "b", "c", "d"])
        all.push((await fetch(origin, { method, ...(method === "POST" && { body }) })).status);
      return all.sort();
    }
    return { received, fourTimes };
  }

  test("after a cut connection a GET is repeated, and a POST never", async () => {
    const { received, fourTimes } = await beforeStandIns(({ url }, response) =>
      url === "/readyz" ? response.end() : response.destroy(),
    );
    expect(await fourTimes("POST")).toEqual([200, 200, 502, 502]);
    expect(received).toEqual(["a", "b", "c", "d"]);
    expect(await fourTimes("GET")).toEqual([200, 200, 200, 200]);
  });

  test("a replica that listens but is not ready is left out", async () => {
    const { fourTimes } = await beforeStandIns((_, response) => response.writeHead(503).end());
    await expect.poll(() => fourTimes("POST"), { timeout: 30_000 }).toEqual([200, 200, 200, 200]);
  });
});
