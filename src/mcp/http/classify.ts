import type { IncomingHttpHeaders } from "node:http";
import { classifyInboundRequest, isJsonContentType, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { at } from "../../util/json.ts";
import type { Exchange } from "../exchange.ts";
import { ASKS_A_PERSON, MODERN_VERSION, type PlainCall, plainCallOf } from "../plain-call.ts";

/** Only progress and questions are sent before a result. Everything else is cheaper as plain JSON. */
export function needsStream(body: unknown): boolean {
  return (
    Array.isArray(body) ||
    at(body, "params", "_meta", "progressToken") !== undefined ||
    at(body, "params", "name") === ASKS_A_PERSON
  );
}

/**
 * A POST's protocol era, and its message if that is a plain call with every header in order. Anything else goes to
 * the SDK's own HTTP handlers, which know how to refuse it.
 */
export function classify(headers: IncomingHttpHeaders, body: unknown): { era: Exchange["era"]; plainCall?: PlainCall } {
  const header = (name: string) => headers[name]?.toString();
  const [version, method, name] = ["mcp-protocol-version", "mcp-method", "mcp-name"].map(header);
  const accepted = header("accept") ?? "";
  const takesEither = accepted.includes("application/json") && accepted.includes("text/event-stream");

  const plainCall = takesEither && isJsonContentType(header("content-type")) ? plainCallOf(body) : undefined;
  const fitsEra =
    plainCall?.era === "modern"
      ? version === MODERN_VERSION && method === "tools/call" && name === plainCall.name
      : version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  if (plainCall && fitsEra) return { era: plainCall.era, plainCall };

  const routing = { protocolVersionHeader: version, mcpMethodHeader: method, mcpNameHeader: name };
  const { kind } = classifyInboundRequest({ httpMethod: "POST", body, ...routing });
  return { era: kind === "legacy" ? "legacy" : "modern" };
}
