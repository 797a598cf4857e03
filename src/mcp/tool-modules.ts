import { once } from "../util/once.ts";
import type { Tool } from "./tool.ts";

type Group = () => Promise<{ tools: Tool[] }>;

/** The tools in listing order, in groups that load when one of theirs is first called. */
export const TOOL_GROUPS: Group[] = [
  once(() => import("./tools/core.ts")),
  once(() => import("./tools/insight.ts")),
  once(() => import("./tools/broker.ts")),
  once(() => import("./tools/probe.ts")),
  once(() => import("./hosted-names/read-tools.ts")),
  once(() => import("./hosted-names/write-tools.ts")),
];
