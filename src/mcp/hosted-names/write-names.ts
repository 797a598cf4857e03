import * as z from "zod";
import type { AnyOrder } from "../../change/extra.ts";
import { assembled, type FieldMap } from "../../change/field-map.ts";
import type { ApiFamily } from "../../policy/toolsets.ts";
import { SIGNATURE_PATH } from "../../resources/asns/changes.ts";
import { ACTION_FIELDS } from "../../resources/connections/action.ts";
import { NEW_CONNECTION } from "../../resources/connections/create.ts";
import { NEW_NETWORK } from "../../resources/networks/create.ts";
import { NETWORK_SETTINGS } from "../../resources/networks/update.ts";
import { NEW_PORT, PORT_SETTINGS } from "../../resources/ports/fields.ts";
import { POLICY_FIELDS, RULE_FIELDS } from "../../resources/route-policies/fields.ts";
import { NEW_ROUTER } from "../../resources/routers/changes.ts";
import { PROTOCOL_FIELDS } from "../../resources/routing-protocols/fields.ts";
import { TOKEN_SETTINGS } from "../../resources/service-tokens/update.ts";
import { ALERT_FIELDS } from "../../resources/streams/alert-rule-changes.ts";
import { assetType, STREAM_FIELDS } from "../../resources/streams/stream-changes.ts";
import type { JsonRecord } from "../../util/json.ts";
import { specOfBody, specOfOrder, specOfPatch, specOfToken } from "./body-to-spec.ts";

/** One argument of a hosted tool, and the part of the spec that it gives. */
export interface Argument {
  schema: z.ZodType;
  spec(value: never): JsonRecord;
}

export interface NamedWrite {
  change: string;
  arguments: Record<string, Argument>;
  fixed?: JsonRecord;
}

const text = z.string().max(2000);
const object = z.record(z.string(), z.unknown());
const body = object.describe("Fabric's request body");
const patch = z.array(object).min(1).describe("JSON Patch: [{op, path, value}]");

const into = (field: string, schema: z.ZodType = text): Argument => ({
  schema,
  spec: (value) => assembled([[field, value]]),
});
const optional = (field: string, schema: z.ZodType = text) => into(field, schema.optional());
const request = (spec: (body: unknown) => JsonRecord): Argument => ({ schema: body, spec });
const mapped = (map: FieldMap, fixed?: JsonRecord) => request((given) => specOfBody(given, map, fixed));
const order = (declared: AnyOrder) => request((given) => specOfOrder(given, declared));
const operations = (map: FieldMap): Argument => ({
  schema: patch,
  spec: (list: JsonRecord[]) => specOfPatch(list, map),
});
const patchOf = (op: string, path: string, value: unknown) => ({ body: [{ op, path, value }] });

const [rawBody, rawPatch, uuid] = [into("body", body), into("body", patch), into("uuid")];
const connection_uuid = into("connection_uuid");
const stream_uuid = into("stream_uuid");
const app_link_uuid = into("app_link_uuid");
const app_service_uuid = into("app_service_uuid");
const emails = optional("notification_emails", z.array(text));
const metrics_enabled = optional("metrics_enabled", z.boolean());
const protocol = { connection_uuid, routing_protocol_uuid: uuid };
const routing_protocol_request = mapped(PROTOCOL_FIELDS);
const alert_rule_request = mapped(ALERT_FIELDS, { type: "METRIC_ALERT" });

function write(change: string, taken: NamedWrite["arguments"], fixed?: JsonRecord): NamedWrite {
  return { change, arguments: taken, fixed };
}

// Most tools are named after their resource, and so are their change types and arguments.
const creating = (resource: string, given: Argument, tool = resource) => ({
  [`create_${tool}`]: write(`${resource}_create`, { [`${resource}_request`]: given }),
});
const patching = (resource: string, operations: Argument, tool = resource) => ({
  [`update_${tool}`]: write(`${resource}_update`, { [`${resource}_uuid`]: uuid, operations }),
});

function policyWrites(name: string, onAttach: NamedWrite["arguments"] = {}): Record<string, NamedWrite> {
  const policy = { [`${name}_uuid`]: into(`${name}_uuid`) };
  return {
    ...creating(name, mapped(POLICY_FIELDS)),
    ...patching(name, operations(POLICY_FIELDS)),
    [`attach_${name}`]: write(`${name}_attach`, { connection_uuid, ...policy, ...onAttach }),
    [`create_${name}_rule`]: write(`${name}_rule_create`, { ...policy, [`${name}_rule_request`]: mapped(RULE_FIELDS) }),
    [`update_${name}_rule`]: write(`${name}_rule_update`, {
      ...policy,
      [`${name}_rule_uuid`]: uuid,
      operations: operations(RULE_FIELDS),
    }),
  };
}

const applicationWrites = (word: string) => ({
  ...creating(`app_${word}`, rawBody, `application_${word}`),
  ...patching(`app_${word}`, rawPatch, `application_${word}`),
});

const internetAccess = write("internet_access_create", { internet_access_request: rawBody });

/** The arguments that go with each `update_type` of `update_connection`. */
export const UPDATE_TYPES: Record<string, NamedWrite["arguments"]> = {
  name: { name: optional("name") },
  bandwidth: { bandwidth: optional("bandwidth_mbps", z.int()) },
  emails: { emails },
  migration_aside_port: { port_uuid: optional("a_port_uuid") },
  migration_aside_virtual_device: {
    virtual_device_uuid: optional("a_virtual_device.uuid"),
    interface_type: optional("a_virtual_device.interface_type"),
    interface_id: optional("a_virtual_device.interface_id", z.int()),
  },
};

const updateConnection = write("connection_update", {
  connection_uuid: uuid,
  update_type: { schema: z.enum([...Object.keys(UPDATE_TYPES), "aws_keys"]), spec: () => ({}) },
  ...Object.assign({}, ...Object.values(UPDATE_TYPES)),
});

/** The write tools of Equinix's hosted server, by family. */
export const NAMED_WRITES: Partial<Record<ApiFamily, Record<string, NamedWrite>>> = {
  connections: {
    ...creating("connection", order(NEW_CONNECTION)),
    update_connection: updateConnection,
    operate_connection: write("connection_action", { connection_uuid: uuid, action_request: mapped(ACTION_FIELDS) }),
  },
  ports: {
    ...creating("port", order(NEW_PORT)),
    ...patching("port", operations(PORT_SETTINGS)),
    attach_physical_ports_to_lag: write("lag_member_create", {
      port_uuid: into("port_uuid"),
      physical_ports_request: rawBody,
    }),
  },
  routers: {
    ...creating("router", order(NEW_ROUTER)),
    update_router: write("router_update", {
      router_uuid: uuid,
      name: optional("name"),
      package_code: optional("package"),
      term_length: optional("term_months", z.int()),
      emails,
    }),
  },
  routing_protocols: {
    create_routing_protocol: write("routing_protocol_create", { connection_uuid, routing_protocol_request }),
    update_routing_protocol: write("routing_protocol_update", { ...protocol, operations: operations(PROTOCOL_FIELDS) }),
    replace_routing_protocol: write("routing_protocol_update", { ...protocol, routing_protocol_request }),
    create_routing_protocol_action: write("routing_protocol_action", {
      ...protocol,
      action_request: mapped({ type: "/type" }),
    }),
  },
  route_filters: policyWrites("route_filter", { direction: into("direction", z.enum(["INBOUND", "OUTBOUND"])) }),
  route_aggregations: policyWrites("route_aggregation"),
  networks: {
    ...creating("network", order(NEW_NETWORK)),
    ...patching("network", operations(NETWORK_SETTINGS)),
  },
  service_profiles: {
    ...creating("service_profile", rawBody),
    ...patching("service_profile", rawPatch),
    replace_service_profile: write("service_profile_replace", {
      service_profile_uuid: uuid,
      service_profile_request: rawBody,
    }),
  },
  service_tokens: {
    ...creating("service_token", request(specOfToken)),
    ...patching("service_token", operations(TOKEN_SETTINGS)),
  },
  streams: {
    ...creating("stream", mapped(STREAM_FIELDS, { type: "TELEMETRY_STREAM" })),
    update_stream: write("stream_update", { stream_uuid: uuid, stream_request: mapped(STREAM_FIELDS) }),
    attach_stream_asset: write("stream_asset_attach", {
      stream_uuid,
      asset: into("asset_type", assetType),
      asset_uuid: into("asset_uuid"),
      metrics_enabled,
    }),
    update_stream_network_edge_device: write(
      "stream_asset_attach",
      { stream_uuid, device_uuid: into("asset_uuid"), metrics_enabled },
      { asset_type: "networkEdgeDevices" },
    ),
    create_stream_subscription: write("stream_subscription_create", { stream_uuid, subscription_request: rawBody }),
    update_stream_subscription: write("stream_subscription_update", {
      stream_uuid,
      subscription_uuid: uuid,
      subscription_request: rawBody,
    }),
    create_stream_alert_rule: write("alert_rule_create", { stream_uuid, alert_rule_request }),
    replace_stream_alert_rule: write("alert_rule_update", { stream_uuid, alert_rule_uuid: uuid, alert_rule_request }),
  },
  applications: {
    ...Object.assign({}, ...["domain", "link", "service", "subscription"].map(applicationWrites)),
    attach_application_domain_to_link: write("app_domain_attach", {
      app_link_uuid,
      app_domain_uuid: into("app_domain_uuid"),
    }),
    attach_application_service_to_link: write("app_service_attach", {
      app_link_uuid,
      app_service_uuid,
      attachment_request: rawBody,
    }),
    update_application_link_service_attachment: write("app_service_attachment_update", {
      app_link_uuid,
      app_service_uuid,
      operations: rawPatch,
    }),
  },
  internet_access: {
    create_internet_access_fabric_port: internetAccess,
    create_internet_access_network_edge: internetAccess,
    update_internet_access_bandwidth: write("internet_access_update", {
      internet_access_uuid: uuid,
      bandwidth: { schema: z.int(), spec: (mbps) => patchOf("replace", "/bandwidth", mbps) },
    }),
    attach_ip_block_to_eia_service: write("internet_access_update", {
      internet_access_uuid: uuid,
      ip_block_uuid: {
        schema: text,
        spec: (id) => patchOf("add", "/routingProtocol/customerRoutes", { ipBlock: { uuid: id } }),
      },
    }),
    ...creating("ip_block", rawBody),
    ...creating("asn", rawBody),
    update_asn_ownership_signature: write("asn_update", {
      asn_uuid: uuid,
      signature: { schema: text, spec: (signature) => patchOf("replace", SIGNATURE_PATH, signature) },
    }),
  },
};
