import { once } from "../../text/once.ts";
import type { Tool } from "../tool.ts";

type Group = () => Promise<{ tools: Tool[] }>;

/** The tools in listing order, in groups that load when one of theirs is first called. */
export const TOOL_GROUPS: Group[] = [
  once(() => import("./core.ts")),
  once(() => import("./insight.ts")),
  once(() => import("./broker.ts")),
  once(() => import("./probe.ts")),
  once(() => import("./api-reads.ts")),
  once(() => import("./api-writes.ts")),
];
