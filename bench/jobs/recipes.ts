// The six jobs that have a recipe, and what an assistant has to look up to write the same plan itself.
import type { JsonRecord } from "../../src/util/json.ts";
import type { Conversation } from "./conversation.ts";

export interface RecipeJob {
  name: string;
  /** `earlier` has the change id of each job that has been done. */
  spec(earlier: Map<string, string>): JsonRecord;
  /** The one secret in its spec, which the journal hides. */
  secret?: string;
  lookUp(assistant: Conversation, earlier: Map<string, string>): Promise<unknown>;
}

const WEBHOOK = "https://hooks.example.com/noc";
const SERVICE_KEY = "0f0e0d0c-0b0a-4908-8706-050403020100";
const LINK = "prod-aws-pri";
const PAIR = { resource: "connections", name: "prod-aws" };
const DRAINED = "SV";

async function eachRow(rows: Promise<JsonRecord[]>, visit: (row: JsonRecord) => Promise<unknown>): Promise<void> {
  for (const row of await rows) await visit(row);
}

async function readAlerts(assistant: Conversation): Promise<void> {
  await eachRow(assistant.search({ resource: "streams" }), ({ uuid }) =>
    assistant.call("fabric_read", { operation: "getStreamAlertRules", arguments: { streamId: uuid, limit: 50 } }),
  );
}

const DESTINATION = { name: "noc-channel", sink: { type: "SLACK", uri: WEBHOOK } };

export const FIRST_ALERTS = { name: "alerts_ensure", spec: () => ({ percent: 80, destination: DESTINATION }) };

/** In the order in which they run. Each finds the account as the earlier ones left it. */
export const RECIPE_JOBS: RecipeJob[] = [
  {
    name: "traffic_drain",
    spec: () => ({ resource: DRAINED }),
    async lookUp(assistant) {
      await assistant.call("fabric_check_resilience", { if_down: DRAINED });
      const fields = ["connection", "connection_uuid", "routing_protocol_uuid", "family", "state"];
      await assistant.search({ resource: "bgp_sessions", metro: DRAINED, fields });
    },
  },
  {
    name: "undo",
    spec: (earlier) => ({ change_id: earlier.get("traffic_drain") }),
    async lookUp(assistant, earlier) {
      await assistant.call("fabric_get_change", { change_id: earlier.get("traffic_drain") });
      const fields = ["connection", "connection_uuid", "routing_protocol_uuid", "family"];
      await assistant.search({ resource: "bgp_sessions", metro: DRAINED, where: { state: "disabled" }, fields });
    },
  },
  {
    name: "routes_allow",
    spec: () => ({ connection: LINK, direction: "INBOUND", prefixes: ["10.0.0.0/8", "172.16.0.0/12"] }),
    lookUp: (assistant) =>
      eachRow(assistant.search(PAIR), ({ uuid }) =>
        assistant.call("fabric_get", { resource: "connections", id: uuid }),
      ),
  },
  {
    name: "service_upgrade",
    spec: () => ({ connection: LINK, bandwidth_mbps: 5000 }),
    async lookUp(assistant) {
      await assistant.search(PAIR);
      await readAlerts(assistant);
    },
  },
  {
    name: "cloud_connect",
    secret: SERVICE_KEY,
    spec: () => ({
      provider: "Azure",
      bandwidth_mbps: 1000,
      from: ["dc-router-1", "ny-router-1"],
      provider_key: SERVICE_KEY,
      notification_emails: ["noc@example.com"],
    }),
    async lookUp(assistant) {
      await assistant.search({ resource: "service_profiles", name: "Azure" });
      for (const router of ["dc-router-1", "ny-router-1"]) {
        await assistant.search({ resource: "routers", name: router });
        await assistant.search({ resource: "bgp_sessions", where: { router }, fields: ["peer_ip", "equinix_ip"] });
      }
    },
  },
  {
    name: "alerts_ensure",
    secret: WEBHOOK,
    spec: () => ({
      percent: 70,
      project_id: "Production",
      destination: DESTINATION,
    }),
    async lookUp(assistant) {
      await assistant.call("fabric_check_monitoring", { project_id: "Production" });
      for (const resource of ["connections", "ports"])
        await assistant.search({ resource, project_id: "Production", fields: ["uuid", "name", "bandwidth_mbps"] });
      await readAlerts(assistant);
    },
  },
];
