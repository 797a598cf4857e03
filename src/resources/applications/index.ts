import type { ResourceFolder } from "../folder.ts";
import { APP_DOMAINS, APP_LINKS, APP_SERVICES, APP_SUBSCRIPTIONS } from "./search.ts";

export default {
  resources: [APP_DOMAINS, APP_LINKS, APP_SERVICES, APP_SUBSCRIPTIONS],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
