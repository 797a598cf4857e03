import { expect, test, vi } from "vitest";
import { TRAFFIC_DRAIN } from "../../../src/broker/recipes/traffic-drain.ts";
import { callTo } from "../../../src/fabric/call.ts";
import { brokerOptions, withBroker } from "../../support/broker.ts";
import { connect, simulate } from "../../support/harness.ts";
import { drain } from "./long-plans.ts";

test("a recipe reads unmasked only what is inside the project list", async () => {
  const simulator = await simulate();
  const { production } = simulator.ids.projects;
  const env = { EQUINIX_MCP_PROJECTS: production };
  const broker = withBroker(await connect(simulator, brokerOptions({ env })));
  const read: string[] = [];
  const write = vi.spyOn(TRAFFIC_DRAIN, "write").mockImplementation(async ({ resource }: any, { readRaw }) => {
    const { body }: any = await readRaw(callTo("getConnectionByUuid", { path: { connectionId: resource } }));
    read.push(body.uuid);
    return { headline: { action: "Read" }, steps: [], decisions: [], leftOut: [], remainingWork: [] };
  });
  const [inside, outside] = [true, false].map(
    (isInside) =>
      simulator.estate.connections.find(({ project }) => (project.projectId === production) === isInside).uuid,
  );
  for (const uuid of [inside, outside]) await broker.refused("fabric_propose_change", drain(uuid));
  write.mockRestore();
  expect(read).toEqual([inside]);
});
