import type { OperationId } from "../../src/fabric/catalogue.ts";
import { PAGING } from "../../src/fabric/generated/paging.ts";
import { type JsonRecord, numberAt, rowsOf } from "../../src/util/json.ts";
import type { Client } from "../rig/clients.ts";
import { callOperation } from "../rig/peer.ts";

export const where = (conditions: Record<string, unknown>, operator = "=") =>
  Object.entries(conditions).map(([property, values]) => ({ property, operator, values: [values].flat().map(String) }));

/** The peer's tool calls for one job, made one after another as a model would make them. */
export class Transcript {
  readonly texts: string[] = [];
  readonly #client: Client;

  constructor(client: Client) {
    this.#client = client;
  }

  async call(operation: OperationId, args?: JsonRecord): Promise<unknown> {
    const text = await callOperation(this.#client, operation, args);
    this.texts.push(text);
    return JSON.parse(text);
  }

  /** Every row of a list, in the largest pages that Fabric gives. */
  async all(operation: OperationId, args?: JsonRecord, limit = 100): Promise<JsonRecord[]> {
    const paging = PAGING[operation];
    const rows: JsonRecord[] = [];
    for (;;) {
      const pagination = { offset: rows.length, limit };
      const reply = await this.call(operation, {
        ...args,
        ...(paging && (paging === "query" ? pagination : { pagination })),
      });
      const page = rowsOf(reply);
      rows.push(...page);
      if (!paging || page.length === 0 || rows.length >= (numberAt(reply, "pagination", "total") ?? 0)) return rows;
    }
  }
}
