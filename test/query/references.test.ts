import { expect, test } from "vitest";
import { RESOURCES } from "../../src/resources/index.ts";
import { connect, simulate } from "../support/harness.ts";
import { recordsOf, requestsDuring } from "./support.ts";

const NAMED = RESOURCES.filter(({ columns }) => columns.name);

/** A read whose path holds the resource's id, for those that have no `get`. */
const OTHER_READS = {
  projects: (id) => ({ operation: "getCloudEventByAssetId", path: { asset: "projects", assetId: id } }),
  stream_subscriptions: (id, row) => ({
    operation: "getStreamSubscriptionByUuid",
    path: { streamId: row.stream_uuid, subscriptionId: id },
  }),
};

test("only two resources have no names to go by", () => {
  const unnamed = RESOURCES.filter((resource) => !NAMED.includes(resource)).map(({ name }) => name);
  expect(unnamed).toEqual(["app_subscriptions", "stream_assets"]);
  expect(NAMED.length).toBeGreaterThan(20);
});

test.each(NAMED)("fabric_read takes the name of one of the $name, as fabric_get does", async (resource) => {
  const simulator = await simulate();
  const server = await connect(simulator);
  const rows = recordsOf(await server.call("fabric_search", { resource: resource.name }));
  const row = rows.find((one) => one.name && rows.every((other) => other === one || other.name !== one.name));
  const id = row.uuid ?? row.code ?? row.project_id;
  const got = await server.call("fabric_get", { resource: resource.name, id: row.name });
  expect(got.uuid ?? got.code ?? got.project_id).toBe(id);

  const { operation, path } = (resource.get ?? OTHER_READS[resource.name])(id, row);
  const byName = Object.fromEntries(Object.entries(path).map(([key, value]) => [key, value === id ? row.name : value]));
  expect(Object.values(byName)).toContain(row.name);
  const read = (given) => server.call("fabric_read", { operation, arguments: given });
  const byId = await read(path);
  // A cursor belongs to the arguments as they were typed.
  expect(await read(byName)).toEqual({ ...byId, next_cursor: byId.next_cursor && expect.any(String) });
});

test("a name is looked up among the resource that the asset parameter names", async () => {
  const simulator = await simulate();
  const server = await connect(simulator);
  const { name } = await server.call("fabric_get", { resource: "ports", id: simulator.ids.port });
  const eventsOf = (asset) => ({ operation: "getCloudEventByAssetId", arguments: { asset, assetId: name } });
  const requests = await requestsDuring(simulator, () => server.call("fabric_read", eventsOf("ports")));
  expect(requests.at(-1).path).toBe(`/fabric/v4/ports/${simulator.ids.port}/cloudevents`);
  expect((await server.refused("fabric_read", eventsOf("routers"))).error).toBe("not_found");
});

test("a column called after a resource takes that resource's name, with nothing declared", async () => {
  const server = await connect(await simulate());
  const [subscription] = recordsOf(await server.call("fabric_search", { resource: "app_subscriptions" }));
  const link = await server.call("fabric_get", { resource: "app_links", id: subscription.app_link_uuid });
  const found = await server.call("fabric_search", {
    resource: "app_subscriptions",
    where: { app_link_uuid: link.name },
  });
  expect(recordsOf(found)).toContainEqual(subscription);
});
