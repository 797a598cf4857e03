import {
  classifyInboundRequest,
  INTERNAL_ERROR,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  type Progress,
  ProtocolError,
  type RequestId,
  SERVER_INFO_META_KEY,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { messageOf } from "../util/failure.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { once } from "../util/once.ts";
import { PRODUCT } from "../util/product.ts";
import type { CallOptions } from "./call.ts";
import type { Channel, Exchange } from "./exchange.ts";

export const MODERN_VERSION = "2026-07-28";
/** The one tool that sends its client a question. */
export const ASKS_A_PERSON = "fabric_confirm_change";

/**
 * A tool call that asks nobody anything. These are answered without the SDK's dispatcher, which costs a third of a
 * small call, and over HTTP a whole server for each request.
 */
export interface PlainCall {
  era: Exchange["era"];
  id: RequestId;
  name: string;
  given: JsonRecord;
  progressToken?: RequestId;
}

export interface RunningCall {
  /** Resolves once the reply has been sent, or would have been. */
  ended: Promise<void>;
  cancel(): void;
}

const ID = z.custom<RequestId>((id) => typeof id === "string" || Number.isSafeInteger(id));
const RECORD = z.custom<JsonRecord>(isRecord);
const PLAIN_CALL = z.strictObject({
  jsonrpc: z.literal("2.0"),
  id: ID,
  method: z.literal("tools/call"),
  params: z.strictObject({
    name: z.string(),
    arguments: RECORD.optional(),
    _meta: z.looseObject({ progressToken: ID.optional() }).optional(),
  }),
});

function eraOf(message: JsonRecord, meta: JsonRecord = {}): Exchange["era"] | undefined {
  if (!Object.keys(meta).some((key) => key.startsWith("io.modelcontextprotocol/"))) return "legacy";
  if (meta[PROTOCOL_VERSION_META_KEY] !== MODERN_VERSION) return undefined;
  return classifyInboundRequest({ httpMethod: "POST", body: message }).kind === "modern" ? "modern" : undefined;
}

/** Nothing for any other message, well formed or not. The SDK serves or refuses those. */
export function plainCallOf(message: unknown): PlainCall | undefined {
  if (!isRecord(message) || message.method !== "tools/call") return undefined;
  const { data } = PLAIN_CALL.safeParse(message);
  if (!data || data.params.name === ASKS_A_PERSON) return undefined;
  const { name, arguments: given = {}, _meta } = data.params;
  const era = eraOf(message, _meta);
  return era && { era, id: data.id, name, given, progressToken: _meta?.progressToken };
}

export const loadCalls = once(() => import("./call.ts"));

async function replyTo({ era, id, name, given }: PlainCall, options: CallOptions, channel: Channel) {
  try {
    const result = await (await loadCalls()).callTool(name, given, options, channel);
    if (era === "modern") Object.assign(result, { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: PRODUCT } });
    return { jsonrpc: "2.0", id, result } as const;
  } catch (error) {
    const code = error instanceof ProtocolError ? error.code : INTERNAL_ERROR;
    return { jsonrpc: "2.0", id, error: { code, message: messageOf(error) } } as const;
  }
}

/** `send` is given any progress, and then the reply. A cancelled call has no reply. */
export function runPlainCall(
  call: PlainCall,
  options: CallOptions,
  send: (message: JSONRPCMessage) => void,
): RunningCall {
  const { progressToken } = call;
  const controller = new AbortController();
  let isOver = false;
  function notify(progress: Progress): void {
    if (progressToken !== undefined && !isOver)
      send({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, ...progress } });
  }
  const ended = replyTo(call, options, { controller, notify }).then((reply) => {
    if (isOver) return;
    isOver = true;
    send(reply);
  });
  function cancel(): void {
    if (isOver) return;
    isOver = true;
    controller.abort();
  }
  return { ended, cancel };
}
