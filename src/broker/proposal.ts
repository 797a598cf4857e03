export type { BrokerDeps } from "./deps.ts";
