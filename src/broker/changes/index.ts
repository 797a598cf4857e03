import type { ChangeType } from "../change-type.ts";
import { connectionCreate } from "./connection-create.ts";
import { connectionUpdate } from "./connection-update.ts";
import { networkCreate } from "./network-create.ts";
import { AGGREGATION, FILTER } from "./route-policy.ts";
import { attachmentChanges } from "./route-policy-attachments.ts";
import { policyChanges } from "./route-policy-rules.ts";
import { ROUTER_CHANGES } from "./routers.ts";
import { ROUTING_PROTOCOL_CHANGES } from "./routing-protocols.ts";
import { serviceTokenCreate } from "./service-token-create.ts";

export const CHANGE_TYPES: ChangeType[] = [
  connectionCreate,
  connectionUpdate,
  networkCreate,
  serviceTokenCreate,
  ...ROUTER_CHANGES,
  ...ROUTING_PROTOCOL_CHANGES,
  ...[FILTER, AGGREGATION].flatMap((kind) => [...policyChanges(kind), ...attachmentChanges(kind)]),
];
