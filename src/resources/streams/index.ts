import type { ResourceFolder } from "../folder.ts";
import { STREAM_ASSETS, STREAM_SUBSCRIPTIONS, STREAMS } from "./search.ts";

export default {
  resources: [STREAMS, STREAM_SUBSCRIPTIONS, STREAM_ASSETS],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
