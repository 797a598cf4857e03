import type { ChangeType } from "../change-type.ts";
import { connectionCreate } from "./connection-create.ts";
import { networkCreate } from "./network-create.ts";
import { serviceTokenCreate } from "./service-token-create.ts";

export const CHANGE_TYPES: ChangeType[] = [connectionCreate, networkCreate, serviceTokenCreate];
