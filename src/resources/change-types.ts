import type { ChangeType } from "../change/change-type.ts";
import { APPLICATION_CHANGES } from "./applications/changes.ts";
import { connectionAction } from "./connections/action.ts";
import { connectionCreate } from "./connections/create.ts";
import { connectionUpdate } from "./connections/update.ts";
import { INTERNET_ACCESS_CHANGES } from "./internet-access/changes.ts";
import { networkCreate } from "./networks/create.ts";
import { networkUpdate } from "./networks/update.ts";
import { PORT_CHANGES } from "./ports/changes.ts";
import { attachmentChanges } from "./route-policies/attachment-changes.ts";
import { AGGREGATION, FILTER } from "./route-policies/policy.ts";
import { policyChanges } from "./route-policies/rule-changes.ts";
import { ROUTER_CHANGES } from "./routers/changes.ts";
import { ROUTING_PROTOCOL_CHANGES } from "./routing-protocols/changes.ts";
import { SERVICE_PROFILE_CHANGES } from "./service-profiles/changes.ts";
import { serviceTokenCreate } from "./service-tokens/create.ts";
import { serviceTokenUpdate } from "./service-tokens/update.ts";
import { ALERT_RULE_CHANGES } from "./streams/alert-rule-changes.ts";
import { STREAM_CHANGES } from "./streams/stream-changes.ts";
import { SUBSCRIPTION_CHANGES } from "./streams/subscription-changes.ts";

export const CHANGE_TYPES: ChangeType[] = [
  connectionCreate,
  connectionUpdate,
  connectionAction,
  networkCreate,
  networkUpdate,
  serviceTokenCreate,
  serviceTokenUpdate,
  ...PORT_CHANGES,
  ...ROUTER_CHANGES,
  ...ROUTING_PROTOCOL_CHANGES,
  ...[FILTER, AGGREGATION].flatMap((kind) => [...policyChanges(kind), ...attachmentChanges(kind)]),
  ...STREAM_CHANGES,
  ...ALERT_RULE_CHANGES,
  ...SUBSCRIPTION_CHANGES,
  ...SERVICE_PROFILE_CHANGES,
  ...INTERNET_ACCESS_CHANGES,
  ...APPLICATION_CHANGES,
];
