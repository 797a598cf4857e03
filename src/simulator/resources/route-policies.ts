import { demand, demandOneOf } from "../errors.ts";
import { type Row, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import type { CollectionName } from "../state/kinds.ts";
import { count, demandSettled, isGone, type Rules } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";
import { demandPrefix, FAMILIES, type Family, samePrefix } from "./addresses.ts";
import { routerOf } from "./connections.ts";
import { sessionOf } from "./routing-protocols.ts";

/** Route filters and route aggregations work alike: a policy has rules, and is attached to connections. */
export interface PolicyRules {
  policy: Rules;
  rule: Rules;
  attachment: Rules;
}

interface PolicyKind {
  names: Record<keyof PolicyRules, CollectionName>;
  /** How its type ends, as in BGP_IPv4_PREFIX_FILTER. */
  suffix: string;
  policyDefaults?: Row;
  ruleDefaults?: Row;
  directions: unknown[];
}

export const familyOfPolicy = (policy: Row): Family => (textAt(policy, "/type").includes("IPv6") ? 6 : 4);

export const rulesOf = (org: Organisation, name: CollectionName, policy: Row): Row[] =>
  org.store[name].under(policy).filter((rule) => !isGone(rule));

function policyRules({ names, suffix, policyDefaults, ruleDefaults, directions }: PolicyKind): PolicyRules {
  const types = FAMILIES.map((family) => `BGP_IPv${family}_PREFIX_${suffix}`);

  function checkedRule(org: Organisation, rule: Row, policy: Row, existing?: Row): Row {
    const prefix = textAt(rule, "/prefix");
    demandSettled(names.policy, policy);
    demandPrefix(prefix, familyOfPolicy(policy), "/prefix");
    demandOneOf(rule.prefixMatch ?? "orlonger", ["exact", "orlonger"], "/prefixMatch");
    const repeated = rulesOf(org, names.rule, policy).some(
      (other) => other !== existing && samePrefix(textAt(other, "/prefix"), prefix),
    );
    demand(!repeated, "/prefix", "Another rule has this prefix", "EQ-3044202");
    return { ...ruleDefaults, ...rule, type: `${policy.type}_RULE` };
  }

  return {
    policy: {
      name: names.policy,
      required: ["/name", "/project/projectId"],
      patches: replacing("/name", "/description", "/project/projectId"),
      draft(_actor, body) {
        demandOneOf(body.type, types, "/type");
        return { ...body, ...policyDefaults, connectionsCount: 0, rulesCount: 0 };
      },
    },
    rule: {
      name: names.rule,
      patches: replacing("/name", "/prefix", ...(ruleDefaults ? ["/prefixMatch"] : [])),
      draft: ({ org }, body, policy, existing) => checkedRule(org, body, policy, existing),
      revise: ({ org }, next, existing, policy) => checkedRule(org, next, policy, existing),
      occupy: (actor, _rule, policy, sign) => count(actor, names.policy, policy, "rulesCount", sign),
    },
    attachment: {
      name: names.attachment,
      draft({ org }, body, connection) {
        demand(routerOf(org, connection), "connectionId", "The connection is not on a Cloud Router");
        demandSettled("connections", connection, "EQ-3044008");
        demandSettled(names.policy, org.get(names.policy, body.uuid));
        demandOneOf(body.direction, directions, "/direction");
        return body;
      },
      checkDeletion: (_actor, _attachment, connection) => demandSettled("connections", connection, "EQ-3044008"),
      occupy: (actor, { uuid }, _connection, sign) =>
        count(actor, names.policy, actor.org.get(names.policy, uuid), "connectionsCount", sign),
      settle({ org }, attachment, connection) {
        const hasPeer = sessionOf(org, connection, familyOfPolicy(attachment)).enabled;
        org.store[names.attachment].update(attachment, {
          attachmentStatus: hasPeer ? "ATTACHED" : "PENDING_BGP_CONFIGURATION",
        });
      },
    },
  };
}

export const routeFilters = policyRules({
  names: { policy: "routeFilters", rule: "routeFilterRules", attachment: "routeFilterAttachments" },
  suffix: "FILTER",
  policyDefaults: { notMatchedRuleAction: "DENY" },
  ruleDefaults: { action: "PERMIT", prefixMatch: "orlonger" },
  directions: ["INBOUND", "OUTBOUND"],
});

export const routeAggregations = policyRules({
  names: { policy: "routeAggregations", rule: "routeAggregationRules", attachment: "routeAggregationAttachments" },
  suffix: "AGGREGATION",
  directions: [undefined],
});
