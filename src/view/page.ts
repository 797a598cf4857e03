import { createHash } from "node:crypto";
import { COLOURS } from "../web/colours.ts";
import { viewJson } from "./bounds.ts";
import { browserCode } from "./browser-code.ts";
import type { ViewReplies } from "./data.ts";

const hashOf = (code: string) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`;

async function pageOf(entry: "file" | "app", sourceOf: (code: string) => string, data = ""): Promise<string> {
  const { script, style: ownStyle } = await browserCode(entry);
  const style = COLOURS + ownStyle;
  // No source names an address, so the browser refuses every request.
  const policy = `default-src 'none'; script-src ${sourceOf(script)}; style-src ${sourceOf(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Fabric estate</title>
<style>${style}</style>
</head>
<body>
<noscript>This page draws with a script, so open it in a browser that runs scripts.</noscript>
${data}
<script>${script}</script>
</body>
</html>
`;
}

/** The page with its data inside. It runs its own script and no other. */
export function exportedPage(replies: ViewReplies): Promise<string> {
  // Without a "<", no name can end the element or open a comment.
  const json = viewJson(replies).replaceAll("<", "\\u003c");
  return pageOf("file", hashOf, `<script type="application/json" id="replies">${json}</script>`);
}

/** The page that a host shows, which has no data. A host may add inline code of its own, which a hash would block. */
export const appPage = () => pageOf("app", () => "'unsafe-inline'");
