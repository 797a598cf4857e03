import { describe, expect, it } from "vitest";
import { ROUTES } from "../../src/simulator/http/routes.ts";
import { workingChanges } from "../resources/working-specs.ts";
import { brokerSetup } from "../support/broker.ts";
import { exampleReplies, HAS_DOCUMENTS, operations } from "../support/openapi.ts";
import { straysOf } from "./strays.ts";
import { start } from "./support.ts";

/** Where the simulator leaves both the schemas and the examples on purpose, and why. */
const LIVE_QUIRKS: Record<string, string> = {
  "Connection.changelog: object": "Connections spell changeLog in lower case",
  "RouteAggregationRulesChangeOperation.value: string": "A change repeats the patch, whose value can be text",
  "getPortPackages: array": "Port packages come as a bare list",
  "getDeviceLinkGroups: object": "Device links come as one page, like every other Network Edge list",
};

const documented = (id: string) => operations().find((operation) => operation.id === id)!;
const having = (effect: string) => ROUTES.filter(({ handler }) => handler.effect === effect);

/** A simulator, and what has strayed in the replies that it gave. */
async function watched() {
  const { sim, call } = await start();
  const strays = new Set<string>();
  const answered = new Set<string>();
  async function send(method: string, path: string, query: object = {}, body?: unknown, headers = {}) {
    const reply = await call(method, `${path}?${new URLSearchParams(query as any)}`, body, headers);
    const { operation } = sim.requests.at(-1)!;
    if (reply.status >= 300) return;
    answered.add(operation);
    for (const stray of straysOf(
      documented(operation),
      reply.status,
      typeof reply.body === "object" ? reply.body : null,
    ))
      strays.add(stray);
  }
  const reads = having("read").map(({ operation }) => sim.sampleCall(operation));
  async function readAll() {
    for (const { method, path, query, body } of reads) {
      const isWhole = body?.pagination && !path.includes("/metrics");
      await send(method, path, query, isWhole ? { ...body, pagination: { limit: 100 } } : body);
    }
  }
  return { sim, reads, strays, answered, send, readAll };
}

describe.skipIf(!HAS_DOCUMENTS)("the simulator's replies", () => {
  it("hold only the statuses, fields, types and values of the documents, but for the live quirks", async () => {
    const { sim, reads, strays, answered, send, readAll } = await watched();
    await readAll();

    // The same seed gives the same ids, so what the product sent to another simulator can be sent again.
    const { simulator, change } = await brokerSetup();
    for (const working of workingChanges(simulator)) await change(working);
    // Some changes first arrange the estate.
    workingChanges(sim);
    for (const { operation, method, path, query, body, headers } of simulator.requests) {
      const repeated = Object.entries(headers).filter(([name]) => name === "content-type" || name === "if-match");
      if (operation !== "token") await send(method, path, query, body, Object.fromEntries(repeated));
    }
    await readAll();

    const paths = [...reads.map(({ path }) => path), `/fabric/v4/serviceProfiles/${sim.ids.ownProfile}`];
    for (const path of new Set(paths.sort((a, b) => b.length - a.length))) await send("DELETE", path);

    const expected = [...simulator.writes(), ...having("delete")].map(({ operation }) => operation);
    expect(expected.filter((operation) => !answered.has(operation))).toEqual([]);
    for (const { operation, status, body } of exampleReplies()) {
      for (const stray of straysOf(documented(operation), status, body)) strays.delete(stray);
    }
    expect([...strays].sort()).toEqual(Object.keys(LIVE_QUIRKS).sort());
  }, 120_000);

  it("would be caught with a wrong status, field, type or value", () => {
    const router = documented("getCloudRouterByUuid");
    expect(straysOf(router, 201, {})).toEqual(["getCloudRouterByUuid answers 201"]);
    expect(straysOf(router, 200, { name: 7, state: "ACTIVE", location: { town: "Ashburn" } })).toEqual([
      "CloudRouterReadResponse.name: number",
      "CloudRouterAccessPointState = ACTIVE",
      "SimplifiedLocationWithoutIBX.town: string",
    ]);
  });
});
