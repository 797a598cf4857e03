import type { IncomingHttpHeaders } from "node:http";
import {
  classifyInboundRequest,
  isJsonContentType,
  type JSONRPCRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { at } from "../../util/json.ts";
import type { Exchange } from "../exchange.ts";

const MODERN_VERSION = "2026-07-28";

/** Only progress and questions are sent before a result. Everything else is cheaper as plain JSON. */
export function needsStream(body: unknown): boolean {
  return (
    Array.isArray(body) ||
    at(body, "params", "_meta", "progressToken") !== undefined ||
    at(body, "params", "name") === "fabric_confirm_change"
  );
}

/**
 * A POST's protocol era, and its message if that is a plain call: a tool call that needs no stream, with every header
 * in order. Anything else goes to the SDK's own HTTP handlers, which know how to refuse it.
 */
export function classify(
  headers: IncomingHttpHeaders,
  body: unknown,
): { era: Exchange["era"]; plainCall?: JSONRPCRequest } {
  const header = (name: string) => headers[name]?.toString();
  const [version, method, name] = ["mcp-protocol-version", "mcp-method", "mcp-name"].map(header);
  const routing = { protocolVersionHeader: version, mcpMethodHeader: method, mcpNameHeader: name };
  const { kind } = classifyInboundRequest({ httpMethod: "POST", body, ...routing });
  const era = kind === "legacy" ? "legacy" : "modern";

  const accepted = header("accept") ?? "";
  const fitsEra =
    era === "modern"
      ? version === MODERN_VERSION && method !== undefined && name === at(body, "params", "name")
      : (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) &&
        accepted.includes("application/json") &&
        accepted.includes("text/event-stream");
  const isCall = kind !== "reject" && at(body, "method") === "tools/call" && at(body, "id") !== undefined;
  const isPlain = isCall && fitsEra && isJsonContentType(header("content-type")) && !needsStream(body);
  return { era, plainCall: isPlain ? (body as JSONRPCRequest) : undefined };
}
