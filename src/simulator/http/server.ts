import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SIMULATED_ACCOUNTS } from "../accounts.ts";
import { Refusal, type Reply } from "../errors.ts";
import { dispatch, type World } from "./dispatch.ts";
import type { Fault, Faults } from "./faults.ts";
import type { RequestLimiter } from "./request-limit.ts";
import type { LoggedRequest, RequestLog } from "./request-log.ts";
import { findRoute } from "./routes.ts";
import { EXCHANGE_PATHS, type TokenExchange } from "./token-exchange.ts";
import { BAD_TOKEN, type Tokens } from "./tokens.ts";

export interface Services {
  world: World;
  tokens: Tokens;
  exchange: TokenExchange;
  faults: Faults;
  log: RequestLog;
  limiter: RequestLimiter;
  latencyMs: number;
  /** How long the next price search takes, where that is not `latencyMs`. */
  priceLatencyMs?: () => number;
}

function parseJson(raw: string): unknown {
  try {
    return raw ? JSON.parse(raw) : undefined;
  } catch {
    return undefined;
  }
}

/** Logs a request, and returns it with the work that answers it. */
function receive({ world, tokens, exchange, log }: Services, message: IncomingMessage, rawBody: string) {
  const { method = "GET", url = "", headers } = message;
  const [path = "", ...search] = url.split("?");
  const query = Object.fromEntries(new URLSearchParams(search.join("?")));
  const isExchange = method === "POST" && EXCHANGE_PATHS.includes(path);
  const isToken = isExchange || (method === "POST" && path === "/oauth2/v1/token");
  const found = findRoute(method, path);
  const account = tokens.holder(headers.authorization);
  const request: LoggedRequest = {
    operation: isToken ? "token" : (found?.route.operation ?? "unknown"),
    method,
    path,
    query,
    headers,
    rawBody,
    body: parseJson(rawBody),
    user: account && SIMULATED_ACCOUNTS[account].userName,
    dryRun: query.dryRun === "true" && found?.route.handler.hasDryRun === true,
  };
  const writes = found ? found.route.handler.effect !== "read" : !isToken && method !== "GET";
  log.record(request, writes && !request.dryRun);

  const work = (): Reply | Promise<Reply> => {
    if (isExchange) return exchange.answer(new URLSearchParams(rawBody));
    if (isToken) return tokens.grant(request.body);
    if (!account) return BAD_TOKEN;
    try {
      if (!found) throw new Refusal(404, "EQ-3045811", "The simulator has no such operation");
      return dispatch(world, account, found.route, found.params, request);
    } catch (error) {
      const refusal =
        error instanceof Refusal ? error : new Refusal(500, "EQ-3000000", `The simulator failed: ${error}`);
      return refusal.toReply(headers["x-correlation-id"]?.toString());
    }
  };
  return { request, work };
}

/** Fixes the body now, since the rows in it may change while the reply is held up. */
function encode({ status, body, headers }: Reply) {
  const payload = typeof body === "string" || Buffer.isBuffer(body) ? body : (JSON.stringify(body) ?? "");
  return { status, payload, headers };
}

const encoded = (reply: Reply | Promise<Reply>) => (reply instanceof Promise ? reply.then(encode) : encode(reply));

const GATEWAY_PAGE = "<!DOCTYPE html><html><body><h1>Service temporarily unavailable</h1></body></html>";

function replacement({ status, body, html }: Fault): Reply | undefined {
  if (html) return { status: status ?? 200, body: GATEWAY_PAGE, headers: { "content-type": "text/html" } };
  if (body !== undefined) return { status: status ?? 200, body };
  if (status === undefined) return undefined;
  return status === 401 ? BAD_TOKEN : new Refusal(status, "EQ-3000000", "Injected fault").toReply();
}

/** Counts the request against the limit as it arrives, and gives the 429 if it is over. */
function overLimit({ limiter, log }: Services, request: LoggedRequest): Fault | undefined {
  if (request.operation === "token") return undefined;
  const headers = limiter.refusalHeaders();
  log.count(request, headers ? "refused" : "served");
  return headers && { status: 429, headers, body: new Refusal(429, "EQ-3000000", "Too many requests").toReply().body };
}

async function respond(services: Services, message: IncomingMessage, response: ServerResponse): Promise<void> {
  const { request, work } = receive(services, message, await text(message));
  const refusal = overLimit(services, request);
  const fault = refusal ?? services.faults.take(request) ?? {};
  const isPriceSearch = !refusal && request.operation === "searchPrices";
  const latencyMs = (isPriceSearch ? services.priceLatencyMs?.() : undefined) ?? services.latencyMs;
  // Unreferenced timers let the process end while a request is held up.
  if (latencyMs > 0) await sleep(latencyMs, undefined, { ref: false });
  const done = fault.when === "after" ? await encoded(work()) : undefined;
  if (fault.delayMs) await sleep(fault.delayMs, undefined, { ref: false });
  if (fault.gate) await fault.gate;
  if (fault.hang) return;
  if (fault.reset) return void message.socket.resetAndDestroy();

  fault.beforeReply?.(request);
  const injected = replacement(fault);
  const { status, payload, headers } = injected ? encode(injected) : (done ?? (await encoded(work())));
  request.status = status;
  response.statusCode = status;
  const usual = { "content-type": "application/json", date: new Date(services.world.clock.now()).toUTCString() };
  for (const [name, value] of Object.entries({ ...usual, ...headers, ...fault.headers })) {
    response.setHeader(name, value);
  }
  response.end(fault.truncate ? payload.slice(0, payload.length / 2) : payload);
}

export function createFabricServer(services: Services): Server {
  // Idle sockets stay open: closing one as a client reuses it would be a fault that nobody injected.
  return createServer({ keepAliveTimeout: 0 }, (message, response) => {
    respond(services, message, response).catch(() => response.destroy());
  });
}
