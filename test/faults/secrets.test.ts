import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { RESOURCE_NAMES } from "../../src/resources/index.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { filtered, leaf } from "../query/support.ts";
import { type Change, workingChanges } from "../resources/working-specs.ts";
import { runCli } from "../support/cli.ts";
import { ACCEPT, connect, EVERY_TOOLSET, scratchDir, simulate, spawnServer } from "../support/harness.ts";
import { listenOnLoopback, spawnRemote } from "../support/remote.ts";
import { changesWithSecrets, refusedWithSecrets } from "./secret-changes.ts";
import { type Tapped, tapped } from "./tap.ts";
import { GIVEN_SECRET, hostedWriteCalls, readingCalls, TOOL_NAMES } from "./working-calls.ts";

const onForm = () => ACCEPT;

/** Each gives a client, and the places of its own where a secret could end up. */
const TRANSPORTS = {
  async stdio(simulator: any, env: any) {
    const server = await spawnServer(simulator, { env, onForm });
    return { ...server, credentials: [], places: async () => ({ log: server.stderr() }) };
  },
  async HTTP(simulator: any, env: any) {
    const probe = createServer();
    const port = await listenOnLoopback(probe);
    await new Promise((resolve) => probe.close(resolve));
    const server = await spawnRemote(simulator, {
      ...env,
      EQUINIX_MCP_METRICS_PORT: String(port),
      EQUINIX_MCP_CALLS_PER_MINUTE: "100000",
    });
    const client = await server.connect("admin", { level: "fabricManager", era: "modern", onForm });
    const places = async () => ({
      log: server.stderr(),
      metrics: await (await fetch(`http://127.0.0.1:${port}/metrics`)).text(),
      "changes page": (await client.visitor.visit("/account/changes")).text,
    });
    return { ...client, credentials: [client.token, client.code], places };
  },
};

/** An error that repeats the request, in every field that an error has. */
function echoOf({ url, body }: Tapped, said = `${url} ${body}`) {
  const additionalInfo = [{ property: url, reason: said }];
  return { status: 400, body: [{ errorCode: "EQ-3000000", errorMessage: said, details: said, additionalInfo }] };
}

async function setUp(transport: keyof typeof TRANSPORTS) {
  const simulator = await simulate();
  const tap = await tapped(simulator);
  const dataDir = scratchDir();
  const env = { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET, EQUINIX_MCP_LOG_LEVEL: "debug", EQUINIX_MCP_DATA_DIR: dataDir };
  const server = await TRANSPORTS[transport](simulator, { ...env, EQUINIX_API_ENDPOINT: tap.url });
  const results: Record<string, string> = {};
  const called = new Set<string>();

  async function attempt(tool: string, args: any) {
    const result = await server.attempt(tool, args);
    // The result that creates a service token is the one place for its UUID.
    const makesToken =
      tool === "fabric_confirm_change" && result.change_type === "service_token_create" && result.executed;
    const shown = makesToken ? { ...result, result: { ...result.result, uuid: undefined } } : result;
    results[`result ${Object.keys(results).length} (${tool} ${args.operation ?? args.change_type ?? ""})`] =
      JSON.stringify(shown);
    called.add(tool);
    return result;
  }
  const propose = (change: Change) => attempt("fabric_propose_change", change);
  async function finish({ confirm_token, change_id }: any) {
    const outcome = await attempt("fabric_confirm_change", { confirm_token });
    await attempt("fabric_get_change", { change_id });
    return outcome;
  }
  async function readEverything() {
    for (const [tool, args] of readingCalls(simulator)) await attempt(tool, args);
    for (const resource of RESOURCE_NAMES) {
      const { rows = [] } = await attempt("fabric_search", { resource });
      for (const [id] of rows.slice(0, 8)) await attempt("fabric_get", { resource, id });
    }
  }

  async function expectNoLeak() {
    const journal = await runCli(["journal", "--json", "--limit", "1000"], { EQUINIX_MCP_DATA_DIR: dataDir });
    const files = readdirSync(dataDir, { recursive: true, encoding: "utf8" })
      .filter((name) => name !== "exports")
      .map((name) => [name, readFileSync(join(dataDir, name), "latin1")]);
    const own = await server.places();
    expect(own.log).toContain("fabric_confirm_change");
    expect(journal.stdout).toContain("<hidden>");
    expect(String(files)).toContain("<hidden>");

    const places: Record<string, string> = {
      ...results,
      ...own,
      ...Object.fromEntries(files),
      journal: journal.stdout,
    };
    // A form shows what the caller typed, and never a secret that came from Fabric.
    const forms = JSON.stringify(server.forms).replaceAll(GIVEN_SECRET, "");
    const secrets = [SECRET_MARKER, ...simulator.estate.serviceTokens.map(({ uuid }) => uuid), ...server.credentials];
    const found = (place: string, text: string, secret: any) => {
      const at = text.indexOf(secret);
      return at < 0 ? [] : `${place}: ${text.slice(Math.max(0, at - 100), at + 40)}`;
    };
    const leaks = Object.entries(places).flatMap(([place, text]) =>
      secrets.flatMap((secret) => found(place, text, secret)),
    );
    expect(leaks.concat(found("a form", forms, SECRET_MARKER))).toEqual([]);
  }
  return { simulator, tap, called, attempt, propose, finish, readEverything, expectNoLeak };
}

/** The fields of these JSON texts that hold the marker. */
function markedFields(texts: string[]): string[] {
  const pattern = new RegExp(`"(\\w+)":"(?:[^"\\\\]|\\\\.)*?${SECRET_MARKER}`, "g");
  return [...new Set(texts.flatMap((text) => [...text.matchAll(pattern)].map(([, name]) => name!)))];
}

describe.each(["stdio", "HTTP"] as const)(
  "on %s, no secret reaches a result, log, metric, journal or file",
  (transport) => {
    test("from any tool or change type", { timeout: 600_000 }, async () => {
      const { simulator, tap, called, attempt, propose, finish, readEverything, expectNoLeak } = await setUp(transport);
      // The calls are worked out on another server, as only 100 proposals may wait on one.
      const other = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
      const hostedCalls = await hostedWriteCalls(simulator, (change) => other.call("fabric_propose_change", change));
      for (const [tool, args] of hostedCalls) await attempt(tool, args);
      const changes = workingChanges(simulator);
      expect(changes).toHaveLength(CHANGE_TYPES.length);
      expect(changes).not.toHaveLength(0);
      for (const change of changes) expect(await finish(await propose(change))).toMatchObject({ executed: true });
      await readEverything();

      expect([...called].sort()).toEqual(TOOL_NAMES.toSorted());
      expect(markedFields(tap.replies)).toEqual(
        expect.arrayContaining([
          ...[
            "access_token",
            "authenticationKey",
            "activationKey",
            "value",
            "bgpAuthKey",
            "md5AuthKey",
            "rcMd5AuthKey",
          ],
          ...["key", "uri", "accessToken", "apiKey", "applicationKey", "adminPassword", "licenseKey"],
        ]),
      );
      expect(String(tap.replies)).toContain(simulator.ids.zSideToken);
      await expectNoLeak();
    });

    test("when a change sends one", { timeout: 600_000 }, async () => {
      const { simulator, tap, propose, finish, readEverything, expectNoLeak } = await setUp(transport);
      for (const change of refusedWithSecrets(simulator))
        expect(await propose(change)).toMatchObject({ isError: true });
      for (const change of changesWithSecrets(simulator)) {
        const proposal = await propose(change);
        expect(await finish(proposal), JSON.stringify(proposal)).toMatchObject({ executed: true });
      }
      await readEverything();
      expect(markedFields(tap.requests.map(({ body }) => body))).toEqual(
        expect.arrayContaining([
          ...["client_secret", "authenticationKey", "bgpAuthKey", "uri", "accessToken", "integrationKey", "apiKey"],
          ...["applicationKey", "password"],
        ]),
      );
      await expectNoLeak();
    });

    test("when Fabric's errors repeat the request", async () => {
      const { simulator, tap, attempt, propose, finish, expectNoLeak } = await setUp(transport);
      const carriesSecret = ({ url, body }: Tapped) =>
        !url.startsWith("/oauth2") && (body.includes(SECRET_MARKER) || (url + body).includes(simulator.ids.zSideToken));
      const key = leaf("/zSide/accessPoint/authenticationKey", "=", GIVEN_SECRET);
      const changes = changesWithSecrets(simulator);

      tap.answer = (request) => (carriesSecret(request) ? echoOf(request) : undefined);
      const validated = await attempt("fabric_read", { operation: "validateConnections", arguments: filtered(key) });
      expect(validated.message).toContain("authenticationKey");
      await attempt("fabric_get", { resource: "service_tokens", id: simulator.ids.zSideToken });
      for (const change of changes) await propose(change);

      const isWrite = ({ method, url }: Tapped) => method !== "GET" && !/dryRun|search/.test(url);
      tap.answer = (request) => (carriesSecret(request) && isWrite(request) ? echoOf(request) : undefined);
      for (const change of changes) expect((await finish(await propose(change))).message).toContain("/fabric/v4/");

      tap.answer = (request) =>
        request.authorization ? echoOf(request, `Bad header: ${request.authorization}`) : undefined;
      expect((await attempt("fabric_search", { resource: "networks" })).message).toContain("Bad header");

      simulator.expireTokens();
      tap.answer = ({ url, body }) =>
        url.startsWith("/oauth2") ? { status: 503, body: { error_message: body } } : undefined;
      expect((await attempt("fabric_search", { resource: "networks" })).message).toContain("client_secret");
      await expectNoLeak();
    });
  },
);
