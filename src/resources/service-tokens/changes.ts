import { serviceTokenCreate } from "./create.ts";
import { serviceTokenUpdate } from "./update.ts";

export const CHANGES = [serviceTokenCreate, serviceTokenUpdate];
