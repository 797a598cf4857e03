import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CATALOGUE_FILES } from "../../scripts/catalogue/files.ts";
import { isOperationId } from "../../src/fabric/catalogue.ts";
import { masked } from "../../src/fabric/secrets.ts";
import { requestProblems } from "../../src/fabric/validation.ts";
import { present } from "../../src/mcp/format-result.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import { LARGEST_RESULT_BYTES } from "../../src/query/result.ts";
import { RESOURCE_NAMES, RESOURCES } from "../../src/resources/index.ts";
import { exampleArguments, filtered, leaf } from "../query/support.ts";
import { connect, simulate } from "../support/harness.ts";
import {
  bodyProblems,
  contractProblems,
  exampleReplies,
  exampleRequests,
  HAS_DOCUMENTS,
  operations,
} from "../support/openapi.ts";

const GENERATED = "src/fabric/generated";
const CANARY = "canary-secret";
// The documents give no example reply for these. Every other resource must have some, or its loop would check nothing.
const WITHOUT_EXAMPLES = ["asns", "company_profiles", "cross_connects", "devices", "projects"];
const TOKEN = "70ce0000-aaaa-bbbb-cccc-000000000001";
// Listed apart from the product's own rules, so that a gap in those shows.
const SECRET_FIELDS = new Set(
  `authenticationKey activationKey bgpAuthKey md5AuthKey rcMd5AuthKey accessToken apiKey integrationKey password
   applicationKey adminPassword rootPassword licenseKey licenseSecret provisioningKey`.split(/\s+/),
);

/** The example with a canary for each secret, and one known UUID for each service token's. */
function planted(body: unknown): { body: any; secrets: number } {
  let secrets = 0;
  const tokens: string[] = [];
  const text = JSON.stringify(body, function (key, value) {
    if ((key === "serviceToken" || /_TOKEN$/.test(value?.type)) && value?.uuid?.length === 36) tokens.push(value.uuid);
    const isSecret =
      SECRET_FIELDS.has(key) ||
      (key === "key" && "keyNumber" in this) ||
      (key === "value" && /^(accessKey|secretKey)$/.test(this.key));
    const isSink = key === "sink" && value?.uri;
    if (!isSink && !(isSecret && typeof value === "string")) return value;
    secrets++;
    return isSink ? { ...value, uri: `https://hooks.example.com/${CANARY}` } : CANARY;
  });
  return {
    body: JSON.parse(tokens.reduce((rest, uuid) => rest.replaceAll(uuid, TOKEN), text)),
    secrets: secrets + tokens.length,
  };
}

function expectClean(result: unknown, what: string): void {
  const text = JSON.stringify(result);
  expect(Buffer.byteLength(text), what).toBeLessThanOrEqual(LARGEST_RESULT_BYTES + '"isError":true,'.length);
  expect(text, what).not.toContain(CANARY);
  expect(text, what).not.toContain(TOKEN);
}

describe.skipIf(!HAS_DOCUMENTS)("Equinix's API documents", () => {
  test("give the catalogue that is checked in", () => {
    expect(operations().length).toBeGreaterThan(200);
    expect(RESOURCE_NAMES.length).toBeGreaterThan(20);
    expect(Object.keys(CATALOGUE_FILES).sort()).toEqual(
      readdirSync(GENERATED)
        .map((name) => `${GENERATED}/${name}`)
        .sort(),
    );
    for (const [file, render] of Object.entries(CATALOGUE_FILES)) {
      expect(readFileSync(file, "utf8") === render(operations()), `${file} is stale: run npm run catalogue`).toBe(true);
    }
  });

  test("leave none of their prose or examples in it", () => {
    const catalogue = Object.keys(CATALOGUE_FILES)
      .map((file) => readFileSync(file, "utf8"))
      .join("");
    const strings = [...catalogue.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, text]) => text!);
    expect(strings.length).toBeGreaterThan(1000);
    expect(strings.filter((text) => text.split(" ").length > 3 || /^[0-9a-f]{8}-/.test(text))).toEqual([]);
  });

  test("every example reply of a read comes through fabric_read, in size and with no secret", async () => {
    const simulator = await simulate();
    let [seen, secrets] = [0, 0];
    for (const operation of READ_IDS) {
      const given = exampleArguments(simulator, operation);
      // The examples' rows would contradict a real filter.
      if (given.body) Object.assign(given, filtered(leaf("/subject", "=", "/fabric/v4/metros/DC")));
      if (operation === "searchPorts") Object.assign(given, filtered(leaf("/operation/lockEnabled", "=", "false")));
      for (const example of exampleReplies().filter((reply) => reply.operation === operation)) {
        const what = `${operation} ${example.status} ${example.name}`;
        const reply = planted(example.body);
        // A server of its own has nothing cached, and a long Retry-After is reported instead of waited for.
        const server = await connect(simulator);
        simulator.clearFaults();
        const match = (request: any) => request.operation !== "token";
        simulator.inject({
          match,
          times: 9,
          status: example.status,
          body: reply.body,
          headers: { "retry-after": "60" },
        });
        const result = await server.attempt("fabric_read", { operation, arguments: given });
        await server.client.close();
        expectClean(result, what);
        if (example.status < 300) expect(result, what).toHaveProperty("data");
        else expect(result, what).toMatchObject({ isError: true, http_status: example.status });
        seen++;
        secrets += reply.secrets;
      }
    }
    expect(seen).toBeGreaterThan(600);
    expect(secrets).toBeGreaterThan(20);
  });

  test("every example reply, of writes too, passes the result exit in size and with no secret", () => {
    const replies = exampleReplies().map((example) => ({ ...example, ...planted(example.body) }));
    for (const { operation, name, body } of replies) {
      expectClean(present({ data: masked(body) }, false).structuredContent, `${operation} ${name}`);
    }
    expect(replies.length).toBeGreaterThan(1600);
    expect(replies.filter(({ secrets }) => secrets > 0).length).toBeGreaterThan(60);
  });

  test.each(RESOURCE_NAMES)("fabric_search and fabric_get read the example replies for %s", async (resource) => {
    const simulator = await simulate();
    const declared = RESOURCES.find(({ name }) => name === resource);
    const byProject = [{ property: "/project/projectId", operator: "=", values: [] }];
    const sources = [declared.list([]).operation, declared.list(byProject).operation, declared.get?.("").operation];
    const rows = exampleReplies()
      .filter(({ operation, status }) => status < 300 && sources.includes(operation as any))
      .flatMap(({ body }) => planted(body).body.data ?? planted(body).body);
    for (const row of rows) {
      const server = await connect(simulator);
      simulator.inject({ status: 200, body: { data: [row], pagination: { total: 1 } } });
      const found = await server.call("fabric_search", {
        resource,
        status: "ALL",
        fields: Object.keys(declared.columns).slice(0, 40),
      });
      expectClean(found, resource);
      expect(found.total).toBe(1);
      if (resource !== "service_tokens")
        expect(String(found.rows[0][0])).toBe(String(row.uuid ?? row.code ?? row.projectId ?? null));
      if (row.name && found.columns.includes("name"))
        expect(found.rows[0][found.columns.indexOf("name")]).toBe(row.name);
      if (declared.get) {
        simulator.inject({ status: 200, body: row });
        const one = await server.call("fabric_get", {
          resource,
          id: resource === "metros" ? "DC" : simulator.ids.port,
        });
        expectClean(one, resource);
        expect(one.details.state).toBe(row.state);
      }
      await server.client.close();
    }
    expect(rows.length > 0, "has example rows").toBe(!WITHOUT_EXAMPLES.includes(resource));
  });

  test.each(RESOURCE_NAMES)("searches of %s keep to the documents", async (resource) => {
    const simulator = await simulate({ connections: resource === "connections" ? 400 : 40 });
    const server = await connect(simulator);
    const { columns, dialect } = RESOURCES.find(({ name }) => name === resource);
    await server.call("fabric_search", { resource });
    for (const name of Object.keys(dialect?.properties ?? {})) {
      const samples: any = { id: simulator.ids.port, number: { gte: 1 }, time: { gt: "7d" }, code: "DC" };
      await server.call("fabric_search", {
        resource,
        where: { [name]: samples[columns[name]!.kind!] ?? { contains: "a" } },
      });
    }
    const listing = RESOURCES.find(({ name }) => name === resource).list([]).operation;
    expect(simulator.requests.map(({ operation }) => operation)).toContain(listing);
    expect(simulator.requests.flatMap(contractProblems)).toEqual([]);
    expect(simulator.requests.filter((request) => request.status !== 200)).toEqual([]);
  });

  test("our validator and Ajv agree on every example request, whole and with a field added or changed", async () => {
    let accepted = 0;
    for (const { operation, name, body } of exampleRequests()) {
      if (!isOperationId(operation)) continue;
      const [first = ""] = Object.keys(body);
      const variants = Array.isArray(body)
        ? [[{ ...body[0], extra: 1 }]]
        : [
            { ...body, extra: 1 },
            { ...body, [first]: [[]] },
          ];
      for (const variant of [body, ...variants]) {
        const ours = await requestProblems({ operation, body: variant });
        expect(ours.length === 0, `${operation} ${name} ${ours}`).toBe(bodyProblems(operation, variant).length === 0);
        if (variant === body && ours.length === 0) accepted++;
      }
    }
    // The rest hold typing mistakes, or values of the wrong type.
    expect(accepted).toBeGreaterThan(375);
  });
});
