import { onTestFinished, vi } from "vitest";
import { Account } from "../../src/fabric/client/account.ts";
import { RequestLimiter } from "../../src/simulator/http/request-limit.ts";
import { Random } from "../../src/simulator/state/random.ts";

export const READ = { operation: "getPorts" } as const;
export const priceSearch = (id: number | string) => ({ operation: "searchPrices", body: { id } }) as const;

/**
 * An account in front of the simulator's request limiter, with no sockets and a clock that the test moves. Minutes
 * pass at once, and the same seed gives the same run.
 */
export function virtualFabric(limit?: any, { latencyMs = 300, jitterMs = 20, seed = 1, strayShare = 0 } = {}) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  const random = new Random(seed);
  const limiter = new RequestLimiter({ now: () => performance.now() } as any, limit);
  const requests: { operation: string; at: number; refused: boolean }[] = [];
  const endpoint: any = {
    async send(_: unknown, { operation }: any) {
      const at = performance.now();
      await wait(random.next() * jitterMs);
      const refusal = strayShare && random.next() < strayShare ? {} : limiter.refusalHeaders();
      requests.push({ operation, at, refused: !!refusal });
      await wait(operation === "searchPrices" && !refusal ? 8000 : latencyMs);
      return { status: refusal ? 429 : 200, headers: refusal ?? {}, text: "{}" };
    },
  };
  const account = new Account(endpoint, { token: "t" }, 8);

  /** Moves the clock until `work` ends, and gives how far. */
  async function lasting(work: Promise<unknown>): Promise<number> {
    const start = performance.now();
    let end: number | undefined;
    const ended = Promise.resolve(work).finally(() => {
      end = performance.now();
    });
    ended.catch(() => {});
    while (end === undefined) await vi.advanceTimersByTimeAsync(500);
    await ended;
    return end - start;
  }

  /** A job's reads, all asked for at once. */
  function job(count: number, callOf: (index: number) => any = () => READ) {
    const { signal } = new AbortController();
    return Promise.all(Array.from({ length: count }, (_, index) => account.reader.patient.read(callOf(index), signal)));
  }
  const ask = (call: any = READ) => account.reader.read(call, new AbortController().signal);
  return { account, limiter, requests, wait, lasting, job, ask };
}
