import type * as Reply from "../fabric/generated/replies.ts";
import { asList, asTexts } from "../fabric/reply.ts";
import type { Estate } from "../query/estate.ts";
import type { Resource } from "../query/resource.ts";

/** Whom Fabric emails about a connection, a port or a router in general, and not only about its bandwidth or sales. */
export async function recipientsOf(estate: Estate, { get }: Pick<Resource, "get">, uuid: string): Promise<string[]> {
  const row = get && ((await estate.read(get(uuid))) as Pick<Reply.Connection, "notifications"> | undefined);
  const general = asList(row?.notifications).filter(({ type }) => type === "ALL" || type === "NOTIFICATION");
  return [...new Set(general.flatMap(({ emails }) => asTexts(emails)))];
}
