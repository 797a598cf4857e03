import type { BrokerTables } from "./broker-tables.ts";

export interface Tables extends BrokerTables {
  /** One row for each migration that has run. */
  schema_version: { version: number };
}
