import assert from "node:assert/strict";
import { at, type JsonRecord, listAt, textAt } from "../../src/util/json.ts";
import { type Client, callTool } from "../rig/clients.ts";

/** An assistant's calls to our server for one job: what it had to write, and what it had to read. */
export class Conversation {
  readonly written: string[] = [];
  readonly read: string[] = [];
  approvals = 0;
  readonly #client: Client;

  constructor(client: Client) {
    this.#client = client;
  }

  async call(tool: string, args: JsonRecord): Promise<unknown> {
    const text = await callTool(this.#client, tool, args);
    this.written.push(JSON.stringify(args));
    this.read.push(text);
    return JSON.parse(text);
  }

  /** Every row of a search, by column name. */
  async search(args: JsonRecord): Promise<JsonRecord[]> {
    const page = await this.call("fabric_search", { limit: 100, ...args });
    const columns = listAt(page, "columns");
    const rows = listAt(page, "rows").map((row) =>
      Object.fromEntries(columns.map((name, index) => [name, at(row, index)])),
    );
    const cursor = textAt(page, "next_cursor");
    return cursor ? [...rows, ...(await this.search({ ...args, cursor }))] : rows;
  }

  /** Has a proposal approved, and gives its change id. A plan that runs on is asked after as its result says. */
  async confirm(proposal: unknown): Promise<string> {
    let status = await this.call("fabric_confirm_change", { confirm_token: at(proposal, "confirm_token") });
    if (textAt(status, "human_confirmation", "status") === "accepted") this.approvals++;
    const change_id = textAt(proposal, "change_id") ?? "";
    while (at(status, "state") === "sending") status = await this.call("fabric_get_change", { change_id, wait: true });
    assert.equal(at(status, "state"), "executed", JSON.stringify(status));
    return change_id;
  }
}
