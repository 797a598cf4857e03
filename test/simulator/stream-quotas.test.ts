import { expect, test } from "vitest";
import { simulate } from "../support/harness.ts";

const QUOTAS = { streamAssets: 50, alertRules: 50, streamSubscriptions: 3 } as const;

test("a large estate keeps within the quotas of streams", async () => {
  const { estate } = await simulate({ connections: 2000 });
  const streams: any[] = [...estate.streams];
  for (const [list, most] of Object.entries(QUOTAS))
    expect(Math.max(...streams.map(({ uuid }) => estate.under(list as any, uuid).length))).toBeLessThanOrEqual(most);
  const heldBy = ({ projectId }: any) => streams.filter(({ project }) => project.projectId === projectId).length;
  expect(Math.max(...estate.projects.map(heldBy))).toBe(5);
  expect(estate.streamAssets.length).toBeGreaterThan(2000);
});

test("what would pass a quota is refused, and a replace at the quota is not", async () => {
  const simulator = await simulate({ connections: 6, healthy: true });
  const { ids, estate } = simulator;
  const send = async (method: string, path: string, body: any) => {
    const headers = { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" };
    return (await fetch(`${simulator.url}/fabric/v4/streams${path}`, { method, headers, body: JSON.stringify(body) }))
      .status;
  };
  const stream = { type: "TELEMETRY_STREAM", name: "one-more", project: { projectId: ids.projects.staging } };
  const created = [];
  for (let count = 0; count < 6; count++) created.push(await send("POST", "", stream));
  expect(created).toEqual([202, 202, 202, 202, 202, 400]);

  const [rule, subscription] = [
    estate.get("alertRules", ids.alertRule),
    estate.get("streamSubscriptions", ids.streamSubscription),
  ];
  const additions = async (metro: string) => [
    await send("PUT", `/${ids.stream}/metros/${metro}`, {}),
    await send("POST", `/${ids.stream}/alertRules`, rule),
    await send("POST", `/${ids.stream}/subscriptions`, subscription),
  ];
  estate.update("streams", ids.stream, { assetsCount: 49, alertRulesCount: 49 });
  expect([await additions("DC"), await additions("SV")]).toEqual([
    [202, 202, 202],
    [400, 400, 400],
  ]);
  expect([
    await send("PUT", `/${ids.stream}/metros/DC`, { metricsEnabled: true }),
    await send("PUT", `/${ids.stream}/alertRules/${ids.alertRule}`, rule),
    await send("PUT", `/${ids.stream}/subscriptions/${ids.streamSubscription}`, subscription),
  ]).toEqual([202, 202, 202]);
});
