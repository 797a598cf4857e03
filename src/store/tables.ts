import type { AuthTables } from "./auth-tables.ts";
import type { BrokerTables } from "./broker-tables.ts";

export interface Tables extends BrokerTables, AuthTables {
  /** One row for each migration that has run. */
  schema_version: { version: number };
}
