import { networkCreate } from "./create.ts";
import { networkUpdate } from "./update.ts";

export const CHANGES = [networkCreate, networkUpdate];
