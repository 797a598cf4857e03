// Rules and attachments have no import id. The provider's import keeps one UUID, and its read of them needs two.
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import { idOf, leaveOut, oneOf, projectBlock, required, terraformResource } from "../terraform-resource.ts";
import { type policyAttachmentOf, type RoutePolicy, ruleOf } from "./model.ts";
import { FILTER, type PolicyKind } from "./search.ts";

const FILTER_TYPES = "BGP_IPv4_PREFIX_FILTER BGP_IPv6_PREFIX_FILTER";

function kindsOf({ name, resource: { noun } }: PolicyKind) {
  return {
    policy: { type: `equinix_fabric_${name}`, noun },
    rule: { type: `equinix_fabric_${name}_rule`, noun: `${noun} rule` },
    attachment: { type: `equinix_fabric_connection_${name}`, noun: `${noun} attachment` },
  };
}

/** An aggregation's missing description is read back as empty text, and only empty text matches that. */
const descriptionOf = (kind: PolicyKind, row: Pick<Reply.RouteFiltersData, "description">) =>
  asText(row.description) ?? (kind === FILTER ? undefined : "");

export const policyInTerraform = (kind: PolicyKind, policy: RoutePolicy, row: Reply.RouteFiltersData) =>
  terraformResource(kindsOf(kind).policy, policy, policy.uuid, () => {
    const projectId = required("project", asText(row.project?.projectId));
    const body = {
      name: required("name", policy.name),
      type: required("type", kind === FILTER ? oneOf("filter type", row.type, FILTER_TYPES) : policy.type),
      description: descriptionOf(kind, row),
      // An aggregation's project is an attribute, where every other resource has a block.
      project: kind === FILTER ? projectBlock(projectId) : { project_id: projectId },
    };
    return { body };
  });

export function rulesInTerraform(estate: Estate, kind: PolicyKind, policyId: string) {
  return estate.scan(kind.listRules(policyId), (row: Reply.RouteFilterRulesData) => {
    const rule = ruleOf(row);
    return terraformResource(kindsOf(kind).rule, rule, undefined, () => {
      if (!rule.permits) leaveOut("It denies, and every rule that the provider makes permits.");
      const body = {
        [`${kind.name}_id`]: idOf(policyId),
        name: kind === FILTER ? asText(row.name) : rule.name,
        description: descriptionOf(kind, row),
        prefix: required("prefix", asText(row.prefix)),
        prefix_match: kind === FILTER ? asText(row.prefixMatch) : undefined,
      };
      return { body };
    });
  });
}

export function attachmentInTerraform(
  kind: PolicyKind,
  attachment: ReturnType<typeof policyAttachmentOf>,
  connection: Pick<Item, "uuid" | "name">,
) {
  const { uuid, direction } = attachment;
  const item = {
    ...attachment,
    uuid: `${connection.uuid}/${uuid}`,
    name: [connection.name, direction].join(" ").trim(),
  };
  return terraformResource(kindsOf(kind).attachment, item, undefined, () => ({
    body: {
      connection_id: idOf(connection.uuid),
      [`${kind.name}_id`]: idOf(uuid),
      direction: kind === FILTER ? required("direction", oneOf("direction", direction, "INBOUND OUTBOUND")) : undefined,
    },
  }));
}
