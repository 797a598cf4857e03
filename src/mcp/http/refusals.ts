import type { IncomingHttpHeaders } from "node:http";
import { PARSE_ERROR, readRequestBody } from "@modelcontextprotocol/server";
import { LEVELS } from "../../policy/access.ts";
import { LARGEST_REQUEST_BYTES } from "../parse-arguments.ts";

const SERVER_ERROR = -32000;

export function refuse(status: number, message: string, headers?: Record<string, string>, code = SERVER_ERROR) {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers });
}

/**
 * Sends the host to sign in. A request that carried no token is told of no error (RFC 6750, section 3.1).
 * The scope is the lowest level: a host that is told none asks for every level there is.
 */
export function challenge(metadataUrl: string, problem?: string): Response {
  const error = problem ? `error="invalid_token", error_description="${problem}", ` : "";
  return Response.json(
    { error: "invalid_token", error_description: problem ?? "Sign in to use this server." },
    {
      status: 401,
      headers: { "www-authenticate": `Bearer ${error}resource_metadata="${metadataUrl}", scope="${LEVELS[0]}"` },
    },
  );
}

async function textOf(request: Request, length: string | undefined): Promise<string | undefined> {
  // Reading a body of known length at once is much cheaper than counting a stream.
  if (length) return Number(length) > LARGEST_REQUEST_BYTES ? undefined : request.text();
  const read = await readRequestBody(request, LARGEST_REQUEST_BYTES);
  return read.tooLarge ? undefined : read.text;
}

export async function readJson(
  request: Request,
  headers: IncomingHttpHeaders,
): Promise<{ body: unknown } | { refusal: Response }> {
  try {
    const text = await textOf(request, headers["content-length"]);
    if (text === undefined) return { refusal: refuse(413, "The request is larger than 1 MiB.") };
    return { body: JSON.parse(text) };
  } catch {
    return { refusal: refuse(400, "The request body is not JSON.", {}, PARSE_ERROR) };
  }
}
