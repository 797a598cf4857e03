import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Simulator } from "../../src/simulator/index.ts";
import { listenOnLoopback } from "../support/remote-core.ts";

export interface Tapped {
  method: string;
  url: string;
  body: string;
  authorization?: string;
}

/** Sits in front of a simulator, keeps its replies, and can answer in its place. */
export async function tapped(simulator: Simulator) {
  const tap = {
    requests: [] as Tapped[],
    replies: [] as string[],
    answer: (_request: Tapped): { status: number; body: unknown } | undefined => undefined,
  };
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, outgoing) => {
    const { method = "", url = "", headers } = incoming;
    const request = { method, url, body: await text(incoming), authorization: headers.authorization };
    tap.requests.push(request);
    const own = tap.answer(request);
    const kept = Object.entries(headers).filter(([name]) => /^(authorization|content-type|if-match)$/.test(name));
    const reply = own
      ? Response.json(own.body, { status: own.status })
      : await fetch(simulator.url + url, { method, headers: kept as any, body: request.body || undefined });
    const body = await reply.text();
    tap.replies.push(body);
    outgoing.writeHead(reply.status, [...reply.headers].filter(([name]) => /^(content-type|etag)$/.test(name)).flat());
    outgoing.end(body);
  });
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(tap, { url });
}
