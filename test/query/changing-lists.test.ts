import fc from "fast-check";
import { expect, test } from "vitest";
import { scanPages } from "../../src/query/pager.ts";
import { connect, simulate } from "../support/harness.ts";
import { liveConnections, recordsOf } from "./support.ts";

const SEARCH = { operation: "searchConnections" } as const;
const idsOf = (rows: any[]) => rows.map(({ uuid }) => uuid);
const numbered = (count: number) => Array.from({ length: count }, (_, index) => ({ uuid: `row-${index}` }));

/** Scans `rows`, and runs `beforePage` before each page is cut from them. */
async function scan(rows: any[], { beforePage = () => {}, hasTotal = true, largest = 100 }: any = {}) {
  let requests = 0;
  async function read({ body: { pagination } }: any) {
    const { offset, limit } = pagination;
    await beforePage(requests++);
    const data = rows.slice(offset, offset + Math.min(limit, largest));
    return { pagination: { total: hasTotal ? rows.length : undefined }, data };
  }
  const found = await scanPages(SEARCH, read, (page) => page, {});
  return { found, requests };
}

test("a row that stays in a list is found once, wherever others are inserted or removed", async () => {
  const edit = fc.record({
    at: fc.double({ min: 0, max: 1, noNaN: true }),
    remove: fc.oneof(fc.nat(3), fc.nat(150)),
    insert: fc.oneof(fc.nat(3), fc.nat(150)),
  });
  const beforeEachPage = fc.array(fc.record({ edits: fc.array(edit, { maxLength: 2 }), delay: fc.nat(5) }));
  const property = fc.asyncProperty(fc.nat(900), beforeEachPage, fc.boolean(), async (count, script, hasTotal) => {
    const rows = numbered(count);
    const original = idsOf(rows);
    let made = 0;
    async function beforePage(request: number) {
      // Pages are asked for together, and Fabric may serve them in any order.
      for (let tick = script[request]?.delay ?? 0; tick > 0; tick--) await Promise.resolve();
      for (const { at, remove, insert } of script[request]?.edits ?? []) {
        const inserted = Array.from({ length: insert }, () => ({ uuid: `new-${made++}` }));
        rows.splice(Math.floor(at * rows.length), remove, ...inserted);
      }
    }
    const ids = idsOf((await scan(rows, { beforePage, hasTotal })).found);
    const [found, remaining] = [new Set(ids), new Set(idsOf(rows))];
    expect(original.filter((id) => remaining.has(id) && !found.has(id))).toEqual([]);
    expect(ids).toHaveLength(found.size);
  });
  await fc.assert(property, { seed: 15, numRuns: 1000 });
});

test("a removal before a page and an insert after it hide no row, although the total stays the same", async () => {
  const rows = numbered(500);
  const beforePage = (request: number) => request === 2 && rows.shift() && rows.push({ uuid: "new" });
  expect(idsOf((await scan(rows, { beforePage })).found)).toEqual([...idsOf(numbered(500)), "new"]);
});

test("a row that moves to a page that has been read is found", async () => {
  const rows = numbered(500);
  const beforePage = (request: number) => request === 2 && rows.unshift(rows.pop());
  expect(idsOf((await scan(rows, { beforePage })).found)).toContain("row-499");
});

test.each([
  [100, {}, 1],
  [2000, {}, 21],
  [250, { hasTotal: false }, 3],
  [100, { largest: 20 }, 6],
  [3, { largest: 1 }, 3],
])("a list of %i that does not change is read once, in order (%j)", async (count, options, requests) => {
  expect(await scan(numbered(count), options)).toEqual({ found: numbered(count), requests });
});

test("rows with no id are not doubled when a field of theirs changes between pages", async () => {
  const rows = Array.from({ length: 250 }, (_, prefix) => ({ prefix, age: 0 }));
  const beforePage = (age: number) => rows.splice(0, 250, ...rows.map((row) => ({ ...row, age })));
  expect((await scan(rows, { beforePage })).found).toHaveLength(250);
});

test("a list that changes faster than it can be read is an error", async () => {
  const rows = numbered(500);
  const beforePage = (request: number) =>
    rows.splice(0, 500, ...rows.map((_, index) => ({ uuid: `${request}-${index}` })));
  await expect(scan(rows, { beforePage })).rejects.toMatchObject({ code: "incomplete_list" });
});

test("fabric_search finds every connection that outlasts the churn at the head of the list", async () => {
  const churns = fc.record({ insert: fc.nat(12), remove: fc.nat(12), times: fc.integer({ min: 1, max: 6 }) });
  const simulator = await simulate({ connections: 450 });
  const { call } = await connect(simulator);
  const property = fc.asyncProperty(churns, async (churn) => {
    const before = idsOf(liveConnections(simulator));
    const { removed } = simulator.churn(churn);
    const result = await call("fabric_search", {
      resource: "connections",
      fields: ["uuid"],
      sort: "type",
      limit: 1000,
    });
    simulator.clearFaults();
    expect(result.next_cursor).toBeUndefined();
    expect(idsOf(recordsOf(result))).toEqual(expect.arrayContaining(before.filter((id) => !removed.includes(id))));
  });
  await fc.assert(property, { seed: 15, numRuns: 10 });
});
