import { describe, expect, test } from "vitest";
import { Writer } from "../../src/fabric/client/writer.ts";
import { priceSearch, READ, virtualFabric } from "./virtual-fabric.ts";

// Every time in this file is on the test's own clock.

const KINDS = ["fixed-window", "token-bucket"] as const;
const LIMITS = KINDS.flatMap((kind) => [true, false].map((retryAfter) => ({ kind, retryAfter })));
const WRITE = { operation: "createNetwork", body: {} } as const;
const refusedShare = (requests: any[]) => requests.filter(({ refused }) => refused).length / requests.length;

describe.each(LIMITS)("under a $kind (Retry-After: $retryAfter)", (limit) => {
  test.each([
    [10, 300, 650],
    [4, 300, 650],
    [50, 60, 3000],
  ])("a job keeps close to %i a second, and loses no read", async (perSecond, latencyMs, reads) => {
    const { job, lasting, requests } = virtualFabric({ ...limit, perSecond }, { latencyMs });
    const ms = await lasting(job(reads));
    expect(requests.filter(({ refused }) => !refused)).toHaveLength(reads);
    expect(ms / ((1000 * reads) / perSecond)).toBeLessThan(1.15);
    expect(refusedShare(requests)).toBeLessThan(0.05);
  });

  test("one early refusal of a pace that fits does not slow the rest of a job", async () => {
    const { job, lasting, limiter, requests } = virtualFabric({ ...limit, perSecond: 10 });
    limiter.refuseFor(0.001, 80);
    await lasting(job(330));
    const served = requests.filter(({ refused }) => !refused);
    expect((1000 * 150) / (served.at(-1).at - served.at(-151).at)).toBeGreaterThan(9.3);
  });

  test("the pace recovers when the limit lifts", async () => {
    const { job, lasting, limiter, requests } = virtualFabric({ ...limit, perSecond: 10 });
    await lasting(job(200));
    limiter.limit = undefined;
    await lasting(job(1200));
    // Eight slots and replies in about 300 ms allow 25 a second.
    expect(requests.at(-1).at - requests.at(-100).at).toBeLessThan(4200);
  });

  test("a small call goes ahead of a job that is waiting for its turns", async () => {
    const { job, ask, wait, lasting } = virtualFabric({ ...limit, perSecond: 10 });
    void job(2000);
    await lasting(wait(26_000));
    expect(await lasting(ask())).toBeLessThan(450);
  });
});

describe("with room under the limit", () => {
  test("a job has every slot, and no pace", async () => {
    const { job, lasting } = virtualFabric(undefined, { jitterMs: 0 });
    expect(await lasting(job(80))).toBeLessThan(3050);
  });

  test("one stray 429 in a quiet moment does not slow the next job for long", async () => {
    const { job, ask, lasting, limiter } = virtualFabric(undefined, { jitterMs: 0 });
    limiter.refuseFor(1, 0);
    await lasting(ask());
    expect(await lasting(job(400))).toBeLessThan(17_000);
  });

  test.each([1, 2, 3])("stray 429s, which no pace avoids, do not wear the pace down (seed %i)", async (seed) => {
    const { job, lasting } = virtualFabric(undefined, { seed, strayShare: 0.005 });
    // Eight slots allow 25 a second, and each refusal costs a second's pause.
    expect((1000 * 8000) / (await lasting(job(8000)))).toBeGreaterThan(18);
  });

  test("a small call and a proposal's prices wait for neither a scan nor a cost job", async () => {
    const { job, ask, account, wait, lasting } = virtualFabric(undefined, { jitterMs: 0 });
    void Promise.all([job(1000), job(200, priceSearch)]);
    await lasting(wait(1000));
    expect(await lasting(ask())).toBeLessThan(310);
    const { signal } = new AbortController();
    const prices = ["a", "b", "c"].map((product) => account.reader.read(priceSearch(product), signal));
    expect(await lasting(Promise.all(prices))).toBeLessThan(8010);
  });

  test("a job's slow price searches do not hold up its other reads", async () => {
    const { account, lasting } = virtualFabric(undefined, { jitterMs: 0 });
    const { signal } = new AbortController();
    for (let product = 0; product < 50; product++) void account.reader.read(priceSearch(product), signal);
    expect(await lasting(account.reader.read(READ, signal))).toBeLessThan(310);
  });

  test("a cost job's price searches do not draw a 429 by starting together", async () => {
    const { job, lasting, requests } = virtualFabric({ kind: "token-bucket", perSecond: 10 });
    await lasting(job(100, priceSearch));
    expect(refusedShare(requests)).toBe(0);
  });

  test("a cost job has sixteen price searches in flight", async () => {
    const { job, lasting, requests } = virtualFabric(undefined, { jitterMs: 0 });
    await lasting(job(40, priceSearch));
    expect(requests.filter(({ at }) => at < 8000)).toHaveLength(16);
  });

  test("many calls at once have twice the slots between them, and no more", async () => {
    const { ask, lasting, requests } = virtualFabric(undefined, { jitterMs: 0 });
    await lasting(Promise.all(Array.from({ length: 100 }, () => ask())));
    expect(requests.filter(({ at }) => at < 300)).toHaveLength(16);
  });
});

describe("after Retry-After", () => {
  async function toldToWait(seconds: number) {
    const fabric = virtualFabric(undefined, { jitterMs: 0 });
    fabric.limiter.refuseFor(seconds, 20);
    const running = fabric.job(100);
    await fabric.lasting(fabric.wait(1500));
    return { ...fabric, running, sent: fabric.requests.length };
  }

  test("of 45 seconds, a job sends nothing until then, and finishes", async () => {
    const { running, lasting, requests, sent, account } = await toldToWait(45);
    expect(Math.round(account.pausedForMs / 1000)).toBe(45);
    await lasting(running);
    expect(requests[sent].at - requests[sent - 1].at).toBeGreaterThan(45_000);
    expect(requests.filter(({ refused }) => !refused)).toHaveLength(100);
    expect(account.pausedForMs).toBe(0);
  });

  test("of 45 seconds, a call, a dry run and a write say at once how long to wait, and send nothing", async () => {
    const { ask, account, requests, sent } = await toldToWait(45);
    const writer = new Writer(account);
    const wait = { code: "rate_limited", details: { retry_after_seconds: 45 } };
    await expect(ask()).rejects.toMatchObject(wait);
    await expect(writer.dryRun(WRITE)).rejects.toMatchObject(wait);
    await expect(writer.waitForTurn(WRITE, new AbortController().signal)).rejects.toMatchObject(wait);
    expect(await writer.send(WRITE, Date.now() + 60_000)).toMatchObject({ kind: "rejected", failure: wait });
    expect(requests).toHaveLength(sent);
  });

  test("of 5 seconds, a call waits and is answered", async () => {
    const { ask, lasting, requests, sent } = await toldToWait(5);
    await lasting(ask());
    expect(refusedShare(requests.slice(sent))).toBe(0);
  });

  test("a cancelled job stops waiting, and sends nothing later", async () => {
    const { account, lasting, running, requests } = await toldToWait(45);
    const job = new AbortController();
    const reading = account.reader.patient.read({ operation: "getMetros" }, job.signal);
    job.abort(new Error("Cancelled"));
    await expect(reading).rejects.toThrow("Cancelled");
    await lasting(running);
    expect(requests.map(({ operation }) => operation)).not.toContain("getMetros");
  });

  test("on a write, reads wait too", async () => {
    const { account, limiter, ask, lasting, requests } = virtualFabric();
    limiter.refuseFor(45, 0);
    await lasting(new Writer(account).send(WRITE, Date.now() + 60_000));
    await expect(ask()).rejects.toMatchObject({ code: "rate_limited" });
    expect(requests).toHaveLength(1);
  });
});

describe("while Fabric refuses everything and does not say for how long", () => {
  const NOTHING = { kind: "fixed-window", perSecond: 0.5, retryAfter: false };

  test("a job asks less and less often, and finishes afterwards", async () => {
    const { job, lasting, wait, limiter, requests } = virtualFabric(NOTHING);
    const running = job(100);
    await lasting(wait(120_000));
    expect(requests.length).toBeLessThan(50);
    limiter.limit = undefined;
    await lasting(running);
  });

  test("a call gives up within 20 seconds, and a job's read in the end", async () => {
    const { ask, job, lasting } = virtualFabric(NOTHING);
    expect(await lasting(expect(ask()).rejects.toMatchObject({ code: "rate_limited" }))).toBeLessThan(20_000);
    await lasting(expect(job(1)).rejects.toMatchObject({ code: "rate_limited" }));
  });
});
