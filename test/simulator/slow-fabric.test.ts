import { describe, expect, it, onTestFinished, vi } from "vitest";
import { start, where } from "./support.ts";

/** Stops the wall clock, so that only `advance` refills a limit. */
function stopTime() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
}

async function limited(limit?: object) {
  stopTime();
  const { sim, call } = await start({ connections: 0, limit } as any);
  const served = async (requests: number) => {
    const replies = await Promise.all(Array.from({ length: requests }, () => call("GET", "metros")));
    return replies.filter(({ status }) => status === 200).length;
  };
  return { sim, served, ask: () => call("GET", "metros") };
}

describe("a request limit", () => {
  it.each([
    ["fixed-window", 0, 4],
    ["token-bucket", 2, 2],
  ])("as a %s refills in its own way, and is counted", async (kind, halfway, atTheEnd) => {
    const { sim, served } = await limited({ kind, perSecond: 4 });
    expect(await served(6)).toBe(4);
    sim.advance(500);
    expect(await served(6)).toBe(halfway);
    sim.advance(500);
    expect(await served(6)).toBe(atTheEnd);
    expect(sim.counts()).toEqual({ served: 8, refused: 10, servedByOperation: { getMetros: 8 } });
  });

  it.each([
    [true, "1"],
    [false, null],
  ])("with retryAfter %s sends the header %s", async (retryAfter, header) => {
    const { ask } = await limited({ kind: "token-bucket", perSecond: 1, retryAfter });
    await ask();
    const { status, headers } = await ask();
    expect([status, headers.get("retry-after")]).toEqual([429, header]);
  });

  it("can be forced for 45 seconds, and counts them down", async () => {
    const { sim, served, ask } = await limited();
    sim.refuseFor(45, 2);
    expect(await served(3)).toBe(2);
    expect((await ask()).headers.get("retry-after")).toBe("45");
    sim.advance(44_000);
    expect((await ask()).headers.get("retry-after")).toBe("1");
    sim.advance(1000);
    expect(await served(3)).toBe(3);
  });
});

it("holds up price searches alone", async () => {
  const { sim, call } = await start({ connections: 0, priceLatencyMs: [600_000, 700_000] });
  call("POST", "prices/search", {}).catch(() => {});
  const priceSearch = await sim.waitFor(({ operation }) => operation === "searchPrices");
  expect((await call("GET", "metros")).status).toBe(200);
  expect(priceSearch.status).toBeUndefined();
});

it("spoils one page, and no other", async () => {
  const { sim, call } = await start({ connections: 0 });
  sim.inject({ operation: "getMetros", skip: 1, html: true });
  const [whole, html] = [await call("GET", "metros"), await call("GET", "metros")];
  expect([html.status, html.headers.get("content-type")]).toEqual([200, "text/html"]);
  sim.inject({ operation: "getMetros", truncate: true, headers: { "content-type": "text/plain" } });
  expect((await call("GET", "metros")).text).toBe(whole.text.slice(0, whole.text.length / 2));
  expect((await call("GET", "metros")).text).toBe(whole.text);
});

it.each([
  [{ remove: 2 }, 12],
  [{ insert: 2 }, 8],
])("shifts a scan's second page with %o", async (change, startsAt) => {
  const { sim, call } = await start();
  const sort = [{ property: "/uuid", direction: "ASC" }];
  const page = async (offset: number, limit: number) =>
    (await call("POST", "connections/search", { sort, pagination: { offset, limit } })).body.data;
  const before = await page(0, 40);
  const { inserted, removed } = sim.churn(change);
  expect((await page(10, 10))[0].uuid).toBe(before[startsAt].uuid);
  expect([...inserted, ...removed]).toHaveLength(2);
});

it("prices every bandwidth and package that IN names", async () => {
  const { ids, search } = await start({ connections: 0 });
  const { body } = await search(
    "prices",
    where("/type", "=", "VIRTUAL_PORT_PRODUCT"),
    where("/account/accountNumber", "=", String(ids.accountNumber)),
    where("/port/location/ibx", "=", "DC2"),
    where("/port/type", "=", "XF_PORT"),
    where("/port/bandwidth", "IN", "1000", "10000"),
    where("/port/package/code", "IN", "STANDARD", "UNLIMITED"),
  );
  expect(body.data.map(({ port, charges }: any) => [port.bandwidth, port.package.code, charges[0].price])).toEqual([
    [1000, "STANDARD", 120],
    [1000, "UNLIMITED", 480],
    [10_000, "STANDARD", 380],
    [10_000, "UNLIMITED", 1520],
  ]);
});

it("leaves status noise out of an event search by type", async () => {
  const total = async (statusEvents: number, ...filters: unknown[]) => {
    const { ids, search } = await start({ statusEvents });
    const organisation = where("/equinixorganization", "=", ids.organisation);
    return (await search("cloudevents", organisation, ...filters)).body.pagination.total;
  };
  expect((await total(500)) - (await total(0))).toBe(500);
  const without = where("/type", "!=", "equinix.fabric.connection.status.*", "equinix.fabric.port.status.*");
  const only = where("/type", "IN", "equinix.fabric.connection.state.*", "equinix.fabric.connection.attribute.*");
  for (const filter of [without, only]) {
    const quiet = await total(0, filter);
    expect(quiet).toBeGreaterThan(0);
    expect(await total(500, filter)).toBe(quiet);
  }
});
