import { type Access, allows, shortfall } from "../policy/access.ts";
import { accessToTool } from "./enabled-tools.ts";

/** The fields of a result that tell the caller what to do next. */
export const HINT_FIELDS: ReadonlySet<string> = new Set(["next_step", "note", "notes", "tip"]);

/** The fields that hold Fabric's own objects, in which a `note` is somebody's text and no hint. */
export const DATA_FIELDS: ReadonlySet<string> = new Set(["data", "details", "spec", "body"]);

const HINTED_TOOLS = /\b(fabric_[a-z_]+|refresh_routes|create_router_command)\b/g;

/** Says, after each tool that a hint names and this caller cannot call, what it needs. */
export function withNeeds(hint: string, access: Access): string {
  return hint.replace(HINTED_TOOLS, (tool) => {
    const ways = accessToTool(tool);
    return ways.length === 0 || allows(access, ways) ? tool : `${tool} (needs ${shortfall(access, ways)})`;
  });
}
