import { SLOW_FABRIC } from "../../src/simulator/index.ts";
import { type Case, type Conditions, HEALTH, limitName, mustBeWhole, PER_SECOND, sized, startBoth } from "./case.ts";
import { follow, uselessCalls } from "./follow.ts";

type Limit = NonNullable<Conditions["limit"]>;

/** 20,000 connections take over ten minutes at the real rate. The product's own deadlines are not scaled. */
const LARGE_SPEED = 5;
const GIVE_UP_MS = 170_000;
/** Time for the first 429 to get back, and for the requests that crossed it to arrive. */
const GRACE_MS = SLOW_FABRIC.latencyMs + 700;

export const healthAtLimit =
  (limit: Limit): Case =>
  async (run) => {
    const { upstream, client } = await startBoth(run, { connections: 2000, limit });
    return async () => {
      const job = await follow(client, HEALTH, GIVE_UP_MS);
      const { served, refused } = await upstream.ask("counts");
      const allowedMs = (1000 * served) / PER_SECOND;
      return [
        mustBeWhole(`Health at ${PER_SECOND} a second, ${limitName(limit)}`, job),
        {
          what: `Its time against what the limit allows for ${served} requests`,
          measured: job.ms / allowedMs,
          atMost: 1.15,
          unit: "x",
        },
        { what: "Its requests refused", measured: (100 * refused) / (served + refused), atMost: 5, unit: "%" },
      ];
    };
  };

export const largeEstate =
  (tool: string, limit: Limit): Case =>
  async (run) => {
    const { client } = await startBoth(run, { connections: 20_000, limit, speed: LARGE_SPEED });
    return async () => {
      const job = await follow(client, tool, GIVE_UP_MS);
      return [
        mustBeWhole(`${tool} on 20,000, ${limitName(limit)}, latency and limit ${LARGE_SPEED}x as fast`, job),
        { what: "Its calls that failed or had nothing new to show", measured: uselessCalls(job), atMost: 0 },
      ];
    };
  };

export const longRetryAfter: Case = async (run) => {
  const { upstream, client } = await startBoth(run, { connections: 2000 });
  const seconds = sized(run, 45);
  await upstream.ask("refuseFor", { seconds, after: run.brief ? 20 : 100 });
  return async () => {
    const job = await follow(client, HEALTH, GIVE_UP_MS);
    const { refused } = await upstream.ask("counts");
    return [
      mustBeWhole(`Health through Retry-After: ${seconds}`, job),
      {
        what: `Requests sent before then, of ${refused} refused, that were not already on their way`,
        measured: refused ? await upstream.ask("refusedLate", GRACE_MS) : undefined,
        atMost: 0,
      },
    ];
  };
};
