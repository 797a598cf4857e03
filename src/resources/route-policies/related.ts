// What `fabric_get` adds about route filters and aggregations.
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { isInForce } from "../../query/item.ts";
import type { Related } from "../../query/search/get-one.ts";
import { policyAttachmentOf } from "./model.ts";
import { AGGREGATION, attachmentsOn, FILTER, type PolicyKind, rulesOf } from "./search.ts";

/** Each direction takes a request. `bgp_sessions` has them all, in one request for each router. */
const MOST_DIRECTIONS = 20;

async function rulesShown(estate: Estate, kind: PolicyKind, policyId: string) {
  return (await rulesOf(estate, kind, policyId)).map(({ uuid, name, text, exact, permits, status }) => ({
    uuid,
    name: name === text ? undefined : name,
    prefix: text,
    ...(kind === FILTER && { match: exact ? "exact" : "orlonger", action: permits ? "permit" : "deny" }),
    status,
  }));
}

async function connectionsShown(estate: Estate, kind: PolicyKind, policyId: string) {
  const connections = await estate.scan(kind.listConnections(policyId), ({ uuid, name }) => ({
    uuid: asText(uuid) ?? "",
    name: asText(name),
  }));
  const withDirection = async (connection: { uuid: string }, index: number) => {
    if (index >= MOST_DIRECTIONS) return { ...connection, direction: "not read: see bgp_sessions in fabric_search" };
    const call = FILTER.listAttachments(connection.uuid);
    const own = (await estate.scan(call, policyAttachmentOf)).filter(({ uuid }) => uuid === policyId);
    const directions = own.filter(isInForce).map(({ direction }) => direction);
    return { ...connection, direction: directions.join(" and ") || undefined, status: own[0]?.status };
  };
  return kind === FILTER ? Promise.all(connections.map(withDirection)) : connections;
}

export async function policiesShown(estate: Estate, kind: PolicyKind, connectionId: string) {
  const attachments = await attachmentsOn(estate, kind, connectionId);
  return Promise.all(
    attachments.map(async ({ uuid, family, direction, status }) => {
      const { name } = await estate.get(kind.resource, uuid);
      return { uuid, name, family, direction, status };
    }),
  );
}

export const PARTS_OF_POLICIES = [FILTER, AGGREGATION].map(
  (kind): Related => ({
    resource: kind.resource,
    reads: {
      rules: async (estate, uuid) => ({ prefix_rules: await rulesShown(estate, kind, uuid) }),
      attachments: async (estate, uuid) => ({ attached_to: await connectionsShown(estate, kind, uuid) }),
    },
  }),
);
