import { connectionAction } from "./action.ts";
import { connectionCreate } from "./create.ts";
import { connectionUpdate } from "./update.ts";

export const CHANGES = [connectionCreate, connectionUpdate, connectionAction];
