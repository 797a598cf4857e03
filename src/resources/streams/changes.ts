import { ALERT_RULE_CHANGES } from "./alert-rule-changes.ts";
import { streamDeviceAttach } from "./device-changes.ts";
import { STREAM_CHANGES } from "./stream-changes.ts";
import { SUBSCRIPTION_CHANGES } from "./subscription-changes.ts";

export const CHANGES = [...STREAM_CHANGES, streamDeviceAttach, ...ALERT_RULE_CHANGES, ...SUBSCRIPTION_CHANGES];
