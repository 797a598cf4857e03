import { isNotFound } from "../../../fabric/client/errors.ts";
import type { Estate } from "../../../query/estate.ts";
import { METROS } from "../../../resources/metros/search.ts";
import type { Port } from "../../../resources/ports/model.ts";
import { PORTS } from "../../../resources/ports/search.ts";
import type { Router } from "../../../resources/routers/model.ts";
import { ROUTERS } from "../../../resources/routers/search.ts";
import { quoted } from "../../../util/escape.ts";
import { Failure } from "../../../util/failure.ts";
import type { CloudSpec } from "./spec.ts";

/** The account's end of a leg. */
export type OwnEnd = (Router & { kind: "router" }) | (Port & { kind: "port" });

export const routerAsEnd = (router: Router): OwnEnd => ({ ...router, kind: "router" });
export const portAsEnd = (port: Port): OwnEnd => ({ ...port, kind: "port" });

export const endWords = ({ kind, name, uuid }: OwnEnd) => `${kind} ${quoted(name ?? uuid)}`;

/** Where `from` says the legs start. */
export interface Origin {
  metro: string;
  ends: OwnEnd[];
}

function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}

export async function findEnd(estate: Estate, nameOrId: string): Promise<OwnEnd> {
  const found = await Promise.all([
    estate.find(ROUTERS, nameOrId).then(routerAsEnd, unlessNotFound),
    estate.find(PORTS, nameOrId).then(portAsEnd, unlessNotFound),
  ]);
  const matches = found.filter((end) => end !== undefined);
  const [end, other] = matches.some(({ dead }) => !dead) ? matches.filter(({ dead }) => !dead) : matches;
  if (!end) {
    throw new Failure("not_found", `No port, router or metro is called ${quoted(nameOrId)}.`, {
      next: "fabric_search on ports or routers lists them. A metro stands alone in from, not in a list.",
    });
  }
  if (!other) return end;
  throw new Failure("ambiguous_name", `Both a router and a port are called ${quoted(nameOrId)}.`, {
    next: "Give the id of the one that is meant.",
    details: { candidates: [end, other].map(({ kind, uuid, metro }) => ({ kind, uuid, metro })) },
  });
}

export async function originOf(estate: Estate, from: CloudSpec["from"]): Promise<Origin> {
  const metro = typeof from === "string" ? await estate.find(METROS, from).catch(unlessNotFound) : undefined;
  if (metro) return { metro: metro.code, ends: [] };
  const ends = await Promise.all([from].flat().map((name) => findEnd(estate, name)));
  return { metro: ends[0]?.metro ?? "", ends };
}

/** The round trip from a metro to itself and to each one that it connects to. */
export async function roundTripsFrom(estate: Estate, code: string): Promise<Map<string, number>> {
  const { connected } = await estate.get(METROS, code);
  return new Map([...connected.map(({ code, latencyMs = Infinity }) => [code, latencyMs] as const), [code, 0]]);
}
