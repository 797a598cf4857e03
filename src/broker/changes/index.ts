import type { ChangeType } from "../change-type.ts";
import { ALERT_RULE_CHANGES } from "./alert-rules.ts";
import { APPLICATION_CHANGES } from "./applications.ts";
import { connectionAction } from "./connection-action.ts";
import { connectionCreate } from "./connection-create.ts";
import { connectionUpdate } from "./connection-update.ts";
import { INTERNET_ACCESS_CHANGES } from "./internet-access.ts";
import { networkCreate } from "./network-create.ts";
import { networkUpdate } from "./network-update.ts";
import { PORT_CHANGES } from "./ports.ts";
import { AGGREGATION, FILTER } from "./route-policy.ts";
import { attachmentChanges } from "./route-policy-attachments.ts";
import { policyChanges } from "./route-policy-rules.ts";
import { ROUTER_CHANGES } from "./routers.ts";
import { ROUTING_PROTOCOL_CHANGES } from "./routing-protocols.ts";
import { SERVICE_PROFILE_CHANGES } from "./service-profiles.ts";
import { serviceTokenCreate } from "./service-token-create.ts";
import { serviceTokenUpdate } from "./service-token-update.ts";
import { SUBSCRIPTION_CHANGES } from "./stream-subscriptions.ts";
import { STREAM_CHANGES } from "./streams.ts";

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
