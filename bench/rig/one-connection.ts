import assert from "node:assert/strict";
import { textAt } from "../../src/util/json.ts";
import { type Client, callTool } from "./clients.ts";
import { callOperation, invokeSearch } from "./peer.ts";
import type { Upstream } from "./upstream.ts";

/** The small call that servers are compared on: one whole connection, by one upstream request that nobody caches. */
export async function readsOfOneConnection(upstream: Upstream) {
  // Not a router's connection, whose sessions and filters would be read too.
  const id = upstream.ids.redundantPair.primary;
  const direct = () => upstream.direct("GET", `/fabric/v4/connections/${id}`);
  // From deep inside the reply, so that only a whole answer holds it.
  const proof = textAt(JSON.parse(await direct()), "change", "uuid");
  assert.ok(proof);
  const checked = (text: string) => assert.ok(text.includes(proof), text);
  const filter = { and: [{ property: "/uuid", operator: "=", values: [id] }] };
  return {
    direct: () => direct().then(checked),
    ours: (client: Client) => callTool(client, "fabric_get", { resource: "connections", id }).then(checked),
    peer: (client: Client) => callOperation(client, "getConnectionByUuid", { connectionId: id }).then(checked),
    dynamicPeer: (client: Client) => invokeSearch(client, { filter }).then(checked),
    empty: (client: Client) => callTool(client, "nothing"),
  };
}
