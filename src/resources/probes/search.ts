import { callTo } from "../../fabric/call.ts";
import { asList } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { type Ping, pingOf, type Refresh, refreshOf } from "./model.ts";

export async function refreshesOf(estate: Estate, routerId: string): Promise<Refresh[]> {
  const reply = await estate.read(
    callTo("getCloudRouterActions", { path: { routerId }, query: { state: "SUCCEEDED" } }),
  );
  return asList(reply?.data).flatMap((row) => refreshOf(row) ?? []);
}

/** The pings that anybody has run from a router, oldest first. */
export async function pingsOf(estate: Estate, routerId: string): Promise<Ping[]> {
  const pings = await estate.scan(callTo("getAllCloudRouterCommands", { path: { routerId } }), pingOf);
  return pings.sort((a, b) => a.at.localeCompare(b.at));
}
