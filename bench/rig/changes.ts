import assert from "node:assert/strict";
import type { Ids } from "../../src/simulator/index.ts";
import { at, type JsonRecord, textAt } from "../../src/util/json.ts";
import { type Client, callTool } from "./clients.ts";

const notification_emails = ["noc@example.com"];
let made = 0;

function connectionTo(ids: Ids, serial: number, zSide: (link_protocol: JsonRecord) => JsonRecord): JsonRecord {
  const link_protocol = { type: "dot1q", vlan_tag: 1000 + serial };
  return {
    type: "EVPL_VC",
    name: `bench-${serial}`,
    bandwidth_mbps: 50 + serial,
    notification_emails,
    a_side: { port_uuid: ids.port, link_protocol },
    z_side: zSide(link_protocol),
  };
}

/** Each label starts with its change type. No two specs are alike, so none meets a twin or a cached price. */
const SPECS = {
  "connection_create to a provider": (ids, serial) =>
    connectionTo(ids, serial, () => ({ service_profile_uuid: ids.profile, metro_code: "DC" })),
  "connection_create to a port": (ids, serial) =>
    connectionTo(ids, serial, (link_protocol) => ({ port_uuid: ids.remotePort, link_protocol })),
  network_create: (_, serial) => ({ type: "EVPLAN", name: `bench-${serial}`, scope: "GLOBAL", notification_emails }),
  connection_update: (ids, serial) => ({ uuid: ids.routerConnection, name: `bench-${serial}` }),
  stream_create: (ids, serial) => ({ name: `bench-${serial}`, project_id: ids.projects.production }),
} satisfies Record<string, (ids: Ids, serial: number) => JsonRecord>;

export type Sample = keyof typeof SPECS;
export const SAMPLES = Object.keys(SPECS) as Sample[];

export async function propose(client: Client, ids: Ids, sample: Sample): Promise<unknown> {
  const change = { change_type: sample.split(" ")[0], spec: SPECS[sample](ids, ++made) };
  const proposal: unknown = JSON.parse(await callTool(client, "fabric_propose_change", change));
  assert.ok(textAt(proposal, "confirm_token"));
  return proposal;
}

export async function confirm(client: Client, proposal: unknown): Promise<void> {
  const text = await callTool(client, "fabric_confirm_change", { confirm_token: at(proposal, "confirm_token") });
  assert.equal(at(JSON.parse(text), "executed"), true, text);
}
