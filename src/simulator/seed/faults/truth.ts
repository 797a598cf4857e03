import { pick, type Row, uuidOf } from "../../json.ts";

/** Something in the estate that an analysis should report, or, as a decoy, should not mistake for a fault. */
export interface Planted {
  area:
    | "bgp"
    | "sessions"
    | "addresses"
    | "routes"
    | "limits"
    | "orders"
    | "capacity"
    | "latency"
    | "cost"
    | "changes"
    | "events"
    | "monitoring"
    | "resilience"
    | "inventory";
  kind: string;
  /** The resource at fault; for a pair, its primary; for latency, the metro's code. */
  uuid: string;
  name?: string;
  [detail: string]: unknown;
}

export class Truth {
  readonly planted: Planted[] = [];
  readonly decoys: Planted[] = [];

  plant(area: Planted["area"], kind: string, row: Row, details: Row = {}): void {
    this.planted.push({ area, kind, uuid: uuidOf(row), ...pick(row, "name"), ...details });
  }

  decoy(area: Planted["area"], kind: string, row: Row, details: Row = {}): void {
    this.decoys.push({ area, kind, uuid: uuidOf(row), ...pick(row, "name"), ...details });
  }
}
