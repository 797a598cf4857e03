import { attachmentChanges } from "./attachment-changes.ts";
import { AGGREGATION, FILTER } from "./policy.ts";
import { policyChanges } from "./rule-changes.ts";

export const CHANGES = [FILTER, AGGREGATION].flatMap((kind) => [...policyChanges(kind), ...attachmentChanges(kind)]);
