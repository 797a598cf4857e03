import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";

/** Counts a use against a key, and gives the seconds to wait if that was one too many. */
export type RateLimit = (key: string, uses?: number) => Promise<number | undefined>;

/** Each replica counts for itself, which keeps a write off the path of every call. */
export function perMinute(most: number): RateLimit {
  const limiter = new RateLimiterMemory({ points: most, duration: 60 });
  return (key, uses = 1) =>
    limiter.consume(key, uses).then(
      () => undefined,
      (refusal) => {
        if (!(refusal instanceof RateLimiterRes)) throw refusal;
        return Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
      },
    );
}
