import type { ResourceFolder } from "../folder.ts";
import { ROUTING_OF_CONNECTION } from "./related.ts";
import { BGP_SESSIONS } from "./sessions.ts";

export default {
  gathered: [BGP_SESSIONS],
  related: [ROUTING_OF_CONNECTION],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
