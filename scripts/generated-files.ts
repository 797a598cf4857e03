import { changesPage } from "./docs/changes.ts";
import { settingsPage } from "./docs/settings.ts";
import { toolsPage } from "./docs/tools.ts";
import { MANIFESTS } from "./package/manifests.ts";

/** Each file that `npm run generate` writes, and what renders it. */
export const GENERATED_FILES: Record<string, () => string | Promise<string>> = {
  "docs/reference/changes.md": changesPage,
  "docs/reference/settings.md": settingsPage,
  "docs/reference/tools.md": toolsPage,
  ...MANIFESTS,
};
