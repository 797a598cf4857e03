import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { projectIdOf } from "../../query/item.ts";
import { type Patches, patchesOf } from "./patches.ts";

export interface CloudEvent {
  id?: string;
  time: number;
  /** Without `equinix.fabric.`, such as `connection.state.provisioned`. */
  type: string;
  /** What it is about, such as `connections/<uuid>/routingProtocol/<uuid>`. */
  subject: string;
  /** The first two steps of the subject. */
  owner: string;
  projectId?: string;
  severity?: string;
  /** Who did it, if a person or their API key did. */
  user?: string;
  /** Every way in which that person is named. */
  userNames: string[];
  message?: string;
  name?: string;
  state?: string;
  /** The id of the change that it tells of. */
  changeUuid?: string;
  patches?: Patches;
}

/** Equinix's examples also name the author in `data.auth.type` and `data.auth.id`, which its schema lacks. */
type EventRow = Reply.CloudEvent & { data?: { auth?: { type?: Reply.Scalar; id?: Reply.Scalar } } };

const textsAmong = (...values: (Reply.Scalar | undefined)[]) => values.flatMap((value) => asText(value) ?? []);

export function eventOf(row: EventRow): CloudEvent {
  const subject = (asText(row.subject) ?? "").replace(/^.*?\/v\d+\//, "");
  const auth = row.data?.auth;
  const isUser = textsAmong(row.authtype, auth?.authtype, auth?.type)[0]?.toLowerCase() === "user";
  const [authId] = textsAmong(row.authid, auth?.authid, auth?.id);
  const userNames = isUser ? textsAmong(auth?.email, auth?.name, authId) : [];
  return {
    id: asText(row.id),
    time: Date.parse(asText(row.time) ?? ""),
    type: (asText(row.type) ?? "").replace(/^equinix\.(fabric\.)?/, ""),
    subject,
    owner: subject.split("/", 2).join("/"),
    projectId: projectIdOf(row),
    severity: asText(row.severitytext),
    user: isUser ? (userNames[0] ?? "an unnamed user") : undefined,
    userNames,
    message: asText(row.data?.message),
    name: asText(row.data?.resource?.name),
    state: asText(row.data?.resource?.state),
    changeUuid: asText(row.data?.resource?.change?.uuid),
    patches: patchesOf(row.data?.resource?.change?.data),
  };
}

/** Sessions and links going up and down, reminders, alerts, maintenance, pings and refreshes are not changes. */
export function isChange({ type, user }: CloudEvent): boolean {
  if (/[._]status\.|^router_(command|action)\.|maintenance\.|^network\.repair\./.test(type)) return false;
  return user !== undefined || (/\.(state|attribute|attachment_?status)\./.test(type) && !/expir/.test(type));
}

/** A change to the fields of something that exists already. */
export const isUpdate = ({ type, user }: CloudEvent) =>
  /\.attribute\.chang/.test(type) || (user !== undefined && /\.(reprovisioning|updating|updated)$/.test(type));

/** Links, ports and BGP sessions going up and down, and Equinix's work on a port or a link. */
export const STATUS_TYPES = [
  "equinix.fabric.connection.status.*",
  "equinix.fabric.connection_bgpipv*",
  "equinix.fabric.connection.bgpipv*",
  "equinix.fabric.port.status.*",
  "equinix.fabric.physical_port.status.*",
  "equinix.fabric.connection_maintenance.*",
  "equinix.fabric.port_maintenance.*",
];

/** Between them these find every type of change in Equinix's catalogue of events, and none of the status types. */
export const CHANGE_TYPES = [
  "equinix.fabric.app_*",
  "equinix.fabric.asn.*",
  "equinix.fabric.company_profile.*",
  "equinix.fabric.connection.attribute.*",
  "equinix.fabric.connection.state.*",
  "equinix.fabric.connection_rout*",
  "equinix.fabric.internet_access.*",
  "equinix.fabric.ip_block.*",
  "equinix.fabric.network.*",
  "equinix.fabric.optical_connect.*",
  "equinix.fabric.physical_port.state.*",
  "equinix.fabric.port.state.*",
  "equinix.fabric.route_*",
  "equinix.fabric.router.attribute.*",
  "equinix.fabric.router.state.*",
  "equinix.fabric.routing_protocol*",
  "equinix.fabric.service_*",
  "equinix.fabric.stream*",
  "equinix.fabric.time_service.state.*",
  "equinix.network_edge.acl.*",
  "equinix.network_edge.device.*",
  "equinix.network_edge.devicelinkgroup.*",
  "equinix.resource_manager.*",
];

export function isFailure({ type, severity }: CloudEvent): boolean {
  return /^(ERROR|FATAL)/i.test(severity ?? "") || /failed|rejected|not_(de)?provisioned/.test(type);
}

/** How far apart an event and another record can date one happening, allowing for clocks that differ. */
export const SAME_MOMENT_MS = 120_000;

export type UpOrDown = "up" | "down" | "unknown";

const STATUS_EVENT =
  /^(?:(connection|port|physical_port)\.status|connection[._]bgpipv([46])_session[._]status)\.(\w+)$/;

/** What a status event says is up or down: a `connection`, `port`, `physical_port`, `bgp_ipv4` or `bgp_ipv6`. */
export function stateToldBy({ type }: CloudEvent): { of: string; state: UpOrDown } | undefined {
  const [, link, family, word] = STATUS_EVENT.exec(type) ?? [];
  const state = word === "up" || word === "established" ? "up" : word === "unknown" ? word : "down";
  return word ? { of: link ?? `bgp_ipv${family}`, state } : undefined;
}
