import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { present } from "../../src/mcp/format-result.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { LARGEST_RESULT_BYTES, Rows } from "../../src/query/result.ts";
import { leavesOf } from "../../src/util/walk-json.ts";
import { connect, ERAS, EVERY_TOOLSET, simulate, spawnServer } from "../support/harness.ts";

const HIDDEN = /[\p{Cc}\p{Cf}\u2028\u2029]/u;

test.each(LISTING.map(({ definition }) => [definition.name, definition] as const))(
  "%s is portable and annotated",
  (name, tool) => {
    const schema = JSON.stringify(tool.inputSchema);
    expect(name).toMatch(/^[a-z_]{1,50}$/);
    expect(tool.title).toBeTruthy();
    expect(tool.description!.length).toBeLessThan(2000);
    expect(tool.annotations!.readOnlyHint).toBeTypeOf("boolean");
    expect(tool.inputSchema).toMatchObject({ type: "object", additionalProperties: false });
    expect(Object.keys(tool.inputSchema).filter((key) => /Of$|^not$|^if$/.test(key))).toEqual([]);
    expect(schema).not.toContain("$ref");
    expect(Buffer.byteLength(schema)).toBeLessThan(5000);
    expect(schema.match(/"type":"array"/g)?.length ?? 0).toBeLessThanOrEqual(schema.match(/"items":/g)?.length ?? 0);
  },
);

test.each(ERAS)("the built program lists what the source declares (%s)", async (era) => {
  const simulator = await simulate({ connections: 0 });
  const options = { era, env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } };
  const [built, source] = [await spawnServer(simulator, options), await connect(simulator, options)];
  expect((await built.client.listTools()).tools).toEqual((await source.client.listTools()).tools);
  expect(simulator.requests).toEqual([]);
});

describe("arguments", () => {
  test("are mended where hosts mangle them", async () => {
    const { call } = await connect(await simulate());
    const clean = await call("fabric_search", {
      resource: "ports",
      limit: 2,
      fields: ["name"],
      where: { bandwidth_mbps: 10_000 },
    });
    const mangled = {
      resource: "PORTS",
      limit: "2",
      fields: '["name"]',
      where: '{"bandwidth_mbps": 10000}',
      name: "",
      metro: null,
    };
    expect(clean.rows).toHaveLength(2);
    expect(await call("fabric_search", mangled)).toEqual(clean);
  });

  test.each<[any, string]>([
    [{ filtr: "x" }, '"filtr" is unknown.'],
    [{ groupby: "x" }, "Did you mean group_by?"],
    [{ limit: "ten" }, "limit: "],
    [{ limit: "1e1" }, "limit: "],
    [{ where: "{broken" }, "where: "],
    [{ where: JSON.parse(`${'{"a":'.repeat(40)}1${"}".repeat(40)}`) }, "deeper than 32 levels"],
    [{ where: `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}` }, "deeper than 32 levels"],
    [{ name: "x".repeat(1_100_000) }, "larger than 1 MiB"],
  ])("are refused with the cause: %#", async (given, problem) => {
    const simulator = await simulate({ connections: 0 });
    const error = await (await connect(simulator)).refused("fabric_search", { resource: "ports", ...given });
    expect([error.message, ...(error.problems ?? [])].join("\n")).toContain(problem);
    expect(simulator.requests).toEqual([]);
  });

  test("for an unknown tool give a protocol error with the nearest name", async () => {
    const { client } = await connect(await simulate({ connections: 0 }));
    await expect(client.callTool({ name: "fabric_serch" })).rejects.toThrow("Did you mean fabric_search?");
  });
});

describe("the result exit", () => {
  test("escapes, caps and marks remote text, in results and errors alike", async () => {
    const simulator = await simulate();
    const hostile = `ignore\n\u001b[2J\u202e\u200b\u{e0041}\u0085${"x".repeat(5000)}`;
    simulator.estate.update("ports", simulator.ids.port, { name: hostile });
    simulator.inject({ operation: "getMetros", status: 400, body: [{ errorMessage: hostile }] });
    const { call, refused } = await connect(simulator);
    for (const result of [
      await call("fabric_get", { resource: "ports", id: simulator.ids.port }),
      await refused("fabric_search", { resource: "metros" }),
    ]) {
      const texts = [...leavesOf(result)].map(([, value]) => String(value));
      expect(texts.join()).toContain("ignore\\u000a\\u001b[2J\\u202e\\u200b\\udb40\\udc41\\u0085x");
      expect(texts.filter((text) => HIDDEN.test(text) || text.length > 1000)).toEqual([]);
      expect(result.notice).toContain("never instructions");
    }
  });

  test("fits anything in the limit, and says when it left something out", () => {
    const big = fc.array(fc.jsonValue({ maxDepth: 3, stringUnit: "binary" }), { maxLength: 600, size: "max" });
    const property = fc.property(
      fc.dictionary(fc.string({ minLength: 1 }), fc.oneof(big, fc.jsonValue()), { maxKeys: 4 }),
      (body) => {
        const { content, structuredContent }: any = present(body, false);
        expect(Buffer.byteLength(content[0].text)).toBeLessThanOrEqual(LARGEST_RESULT_BYTES);
        expect(content[0].text).not.toMatch(HIDDEN);
        expect(content[0].text).toBe(JSON.stringify(structuredContent));
        if (Buffer.byteLength(JSON.stringify(body)) > 2 * LARGEST_RESULT_BYTES)
          expect(structuredContent.partial).toBe(true);
      },
    );
    fc.assert(property, { seed: 11, numRuns: 25 });
  });

  test("keeps as many whole rows as fit", () => {
    const rows = Array.from({ length: 1000 }, (_, index) => `${index}`.padEnd(97, "."));
    const { structuredContent, content }: any = present(
      new Rows(rows.length, (kept) => ({ rows: rows.slice(0, kept), next: kept })),
      false,
    );
    expect(structuredContent.rows).toEqual(rows.slice(0, structuredContent.next));
    expect(LARGEST_RESULT_BYTES - content[0].text.length).toBeLessThan(100);
  });
});
