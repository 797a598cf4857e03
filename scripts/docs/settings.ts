import { SETTINGS, type Setting } from "../../src/server/settings/declarations.ts";
import { code, page, table } from "./markdown.ts";

function rowOf({ names: [name, ...others], fallback, unset, meaning }: Setting): string[] {
  const aliases = others.length ? ` Also read as ${others.map(code).join(" or ")}.` : "";
  return [code(name), fallback === undefined ? (unset ?? "") : code(fallback), meaning + aliases];
}

export function settingsPage(): string {
  return page(
    "Settings",
    "Every setting is an environment variable, and `--env-file <path>` reads them from a file. [The same rules](installing.md#how-values-are-read) " +
      "hold for both. A bad value or a misspelt name stops the program with exit status 2 and a message that names the variable.",
    table(["Variable", "Default", "Meaning"], Object.values(SETTINGS).map(rowOf)),
  );
}
