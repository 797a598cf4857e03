import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { runCli } from "../support/cli.ts";
import { ERAS, scratchDir, simulate } from "../support/harness.ts";
import {
  authorizationRequest,
  listenOnLoopback,
  REDIRECT_URI,
  serve,
  serveEnvironment,
  spawnRemote,
  Visitor,
} from "../support/remote.ts";

test.each([
  [{ EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" }, [], "EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS"],
  [{ EQUINIX_MCP_PUBLIC_URL: "http://mcp.example.com" }, [], "EQUINIX_MCP_PUBLIC_URL must be an https URL"],
  [{ EQUINIX_MCP_PUBLIC_URL: "https://mcp.example.com" }, [], "EQUINIX_MCP_ALLOWED_USERS"],
  [{ EQUINIX_MCP_ALLOWED_USERS: "*" }, ["--host", "0.0.0.0"], "EQUINIX_MCP_PUBLIC_URL is required"],
  [{ EQUINIX_MCP_PUBLIC_URL: "http://localhost:8080" }, ["--host", "0.0.0.0"], "EQUINIX_MCP_ALLOWED_USERS"],
  [{ EQUINIX_MCP_TRUSTED_PROXIES: "proxy.example.com" }, [], "EQUINIX_MCP_TRUSTED_PROXIES"],
])("serve refuses %o %o", async (env, args, named) => {
  const { status, stderr } = await runCli(["serve", "--port", "0", ...args], serveEnvironment(await simulate(), env));
  expect([status, stderr]).toEqual([2, expect.stringContaining(named)]);
});

test("PostgreSQL needs a secret", async () => {
  const simulator = await simulate();
  const EQUINIX_MCP_DATABASE_URL = simulator.url.replace("http:", "postgres:");
  await expect(serve(simulator, { EQUINIX_MCP_DATABASE_URL })).rejects.toThrow("EQUINIX_MCP_SECRET is required");
});

test("a port that is taken is named", async () => {
  const simulator = await simulate();
  const { status, stderr } = await runCli(
    ["serve", "--port", new URL(simulator.url).port],
    serveEnvironment(simulator),
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining("EADDRINUSE")]);
});

test("each call leaves an audit record, and the log holds no secret", async () => {
  const server = await spawnRemote(await simulate(), { EQUINIX_MCP_LOG_LEVEL: "debug" });
  const tokens = [];
  for (const era of ERAS) {
    const { call, refused, token, code } = await server.connect("viewer", { era, clientName: era });
    await call("fabric_search", { resource: "metros" });
    await refused("fabric_confirm_change", { confirm_token: "chg-0" });
    tokens.push(token, code);
  }
  expect(await server.close()).toBe(0);
  const records = server
    .stderr()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ msg }) => msg === "call");
  const common = { person: "viewer@example.com", duration_ms: expect.any(Number) };
  expect(records).toMatchObject(
    ERAS.flatMap((client) => [
      { ...common, client, tool: "fabric_search", outcome: "ok" },
      { ...common, client, tool: "fabric_confirm_change", outcome: "refused_by_toolset" },
    ]),
  );
  for (const secret of [...tokens, SECRET_MARKER]) expect(server.stderr()).not.toContain(secret);
});

test("--demo offers simulated accounts, labels results, and ignores the configured endpoint", async () => {
  const configured = await simulate();
  const { url, connect } = await spawnRemote(configured, {}, ["--demo"]);
  const visitor = new Visitor(url);
  const page = await visitor.visit("/account/consents");
  expect(page.text.match(/name="practice"/g)).toHaveLength(4);
  expect((await visitor.submit(page, { practice: "operator" })).text).toContain("operator@example.com");
  const { call } = await connect("admin", { level: "fabricManager" });
  expect(await call("fabric_search", { resource: "metros" })).toMatchObject({ simulated: true });
  expect(configured.requests).toEqual([]);
});

test("without --demo there are no simulated accounts to pick", async () => {
  const { url } = await serve(await simulate());
  const visitor = new Visitor(url);
  expect((await visitor.submit(await visitor.visit("/account/consents"), { practice: "admin" })).status).toBe(400);
});

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

test.skipIf(!hasOpenssl)("a CIMD address that is not public is refused before any request is sent", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratchDir(), name)) as [string, string];
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
  spawnSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
  let requests = 0;
  const host = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    requests++;
    response.end(
      JSON.stringify({ client_id: `https://${request.headers.host}/client.json`, redirect_uris: [REDIRECT_URI] }),
    );
  });
  const port = await listenOnLoopback(host);
  onTestFinished(() => void host.close());
  const simulator = await simulate();
  const authorize = (url: string, name: string) =>
    new Visitor(url).visit(authorizationRequest(url, `https://${name}:${port}/client.json`).address);

  const { url } = await spawnRemote(simulator, { NODE_EXTRA_CA_CERTS: cert });
  for (const name of ["127.0.0.1", "localhost"]) {
    const page = await authorize(url, name);
    expect([page.status, page.text]).toEqual([400, expect.stringContaining("metadata document fetch failed")]);
  }
  expect(requests).toBe(0);

  // The control: with the same kind of dispatcher but no address check, the same document is accepted.
  const preload = join(scratchDir(), "unchecked.cjs");
  writeFileSync(
    preload,
    "const real = fetch; globalThis.fetch = (url, init) => real(url, { ...init, dispatcher: new init.dispatcher.constructor() });",
  );
  const unchecked = await spawnRemote(simulator, { NODE_EXTRA_CA_CERTS: cert, NODE_OPTIONS: `--require "${preload}"` });
  expect((await authorize(unchecked.url, "127.0.0.1")).url).toContain("/account/sign-in");
  expect(requests).toBe(1);
});
