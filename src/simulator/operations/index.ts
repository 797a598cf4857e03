import type { Operations } from "./handlers.ts";
import { inventory } from "./inventory.ts";
import { profiles } from "./profiles.ts";

export const OPERATIONS: Operations = { ...inventory, ...profiles };
