import { expect, test } from "vitest";
import { simulate } from "../support/harness.ts";
import { postMessage, serve } from "../support/remote.ts";

const PING = { id: 1, method: "ping" };

async function setup() {
  const server = await serve(await simulate({ connections: 0 }));
  const { token } = await server.signIn();
  const readiness = async () => (await fetch(new URL("/readyz", server.url))).status;
  return { server, readiness, ping: () => postMessage(server.url, token, PING) };
}

test("a replica that a load balancer checks says that it is not ready, and answers calls meanwhile", async () => {
  const { server, readiness, ping } = await setup();
  expect([await readiness(), await readiness()]).toEqual([200, 200]);
  expect((await ping()).headers.get("connection")).toBe("keep-alive");

  const closed = server.close();
  await expect.poll(async () => (await ping()).headers.get("connection")).toBe("close");
  expect([await readiness(), (await ping()).status]).toEqual([503, 200]);
  await closed;
  await expect(ping()).rejects.toThrow();
});

test("a server that nothing checks stops listening at once", async () => {
  const { server, readiness } = await setup();
  const closed = server.close();
  await new Promise(setImmediate);
  await expect(readiness()).rejects.toThrow();
  await closed;
});
