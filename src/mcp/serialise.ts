import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { textAt } from "../util/json.ts";

/** A message as JSON. A tool's result already holds its structured content as JSON text, so that is not written twice. */
export function serialised(message: JSONRPCMessage): string {
  if (!("result" in message)) return JSON.stringify(message);
  const { structuredContent, ...result } = message.result;
  const json = structuredContent && textAt(result, "content", 0, "text");
  if (!json) return JSON.stringify(message);
  const otherFields = JSON.stringify(result).slice(1, -1);
  return `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":{${otherFields},"structuredContent":${json}}}`;
}
