import { Failure } from "../../util/failure.ts";
import { HANDLE_SOURCE, isUuid, tokenHandle } from "../../util/ids.ts";
import { rowsOf, textAt } from "../../util/json.ts";
import { mapStrings } from "../../util/walk-json.ts";
import { callTo } from "../call.ts";
import { type Call, type OperationId, operationOf } from "../catalogue.ts";
import { assertNoSecretQuery } from "../secret-queries.ts";
import { type Found, masked, maskInPlace, nothingFound } from "../secrets.ts";
import type { Transport } from "./transport.ts";

const TOKEN_READS: ReadonlySet<OperationId> = new Set([
  "getServiceTokens",
  "getServiceTokenByUuid",
  "searchServiceTokens",
]);
const MOST_TOKENS = 50_000;
// A handle stands alone, or ends an address such as an event's subject.
const HANDLE = new RegExp(`(?<=^|serviceTokens/)${HANDLE_SOURCE}(?=$|[/*])`, "g");
const ANY_HANDLE = new RegExp(HANDLE_SOURCE, "g");

export function assertRead(call: Call): void {
  if (operationOf(call.operation).kind === "read") return;
  throw new Failure("not_a_read", `${call.operation} is not a read.`, {
    next: "Changes start with fabric_propose_change.",
  });
}

/** Reads one account, always afresh. It cannot write, and nothing that it returns holds a secret. */
export class Reader {
  readonly #transport: Transport;
  readonly #tokenUuids = new Map<string, string>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  read(call: Call, signal?: AbortSignal): Promise<unknown> {
    return this.#read(call, signal, false);
  }

  /** For a job that outlives its call. Its reads wait for as long as Fabric asks, where `read` would soon give up. */
  readonly patient: Pick<Reader, "read"> = { read: (call, signal) => this.#read(call, signal, true) };

  async #read(call: Call, signal: AbortSignal | undefined, patient: boolean): Promise<unknown> {
    assertRead(call);
    const text = JSON.stringify(call);
    assertNoSecretQuery(call);
    const sent = text.includes("st-") ? await this.withTokenUuids(call, signal) : call;
    // Fabric can repeat what it was sent, in a reply or an error, and that would tell a handle's UUID.
    const found = nothingFound();
    const swapped = sent === call ? [] : (text.match(ANY_HANDLE) ?? []);
    for (const uuid of swapped.flatMap((handle) => this.#tokenUuids.get(handle) ?? [])) found.tokens.add(uuid);
    const reply = await this.#transport.retrying(sent, signal, patient).catch((error) => {
      if (error instanceof Failure && found.tokens.size) {
        error.message = masked(error.message, found);
        maskInPlace(error.details, found);
      }
      throw error;
    });
    return this.#mask(sent, reply.body, found);
  }

  /** A copy of `value` with each service token handle replaced by its UUID, for sending to Fabric. */
  async withTokenUuids<T>(value: T, signal?: AbortSignal): Promise<T> {
    const handles = JSON.stringify(value).match(ANY_HANDLE);
    if (!handles) return value;
    const allKnown = () => handles.every((handle) => this.#tokenUuids.has(handle));
    for (let offset = 0; !allKnown() && offset < MOST_TOKENS; offset += 100) {
      const page = await this.read(callTo("getServiceTokens", { query: { offset, limit: 100 } }), signal);
      if (rowsOf(page).length < 100) break;
    }
    return mapStrings(value, (text) => text.replace(HANDLE, (handle) => this.#uuidOf(handle))) as T;
  }

  #uuidOf(handle: string): string {
    const uuid = this.#tokenUuids.get(handle);
    if (uuid) return uuid;
    throw new Failure("not_found", `No service token of this account has the handle ${handle}.`, {
      next: "List the handles with fabric_search on service_tokens. A token from somebody else is given by its UUID.",
    });
  }

  #mask(call: Call, body: unknown, found: Found): unknown {
    const known = TOKEN_READS.has(call.operation) ? [body, ...rowsOf(body)].map((row) => textAt(row, "uuid")) : [];
    if (call.path?.asset === "serviceTokens") known.push(call.path.assetId);
    for (const uuid of known) if (uuid && isUuid(uuid)) found.tokens.add(uuid.toLowerCase());
    const shown = maskInPlace(body, found);
    for (const uuid of found.tokens) this.#tokenUuids.set(tokenHandle(uuid), uuid);
    return shown;
  }
}
