import { join } from "node:path";
import { build } from "esbuild";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { once } from "../../src/util/once.ts";

export const APP_URI = "ui://equinix-fabric/estate.html";
export const WITH_APPS = {
  capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } },
};

/** The time limit only ends a hang. */
export const eventually = <Value>(look: () => Value) => expect.poll(look, { timeout: 30_000 });

/** One part of the view's data, read to its end as the page reads it. */
export async function readPart(server: any, part: string, args: Record<string, string> = {}): Promise<any> {
  const { contents } = await server.client.readResource({
    uri: `equinix-fabric://view/${part}?${new URLSearchParams(args)}`,
  });
  const reply = JSON.parse(contents[0].text);
  return reply.cursor ? readPart(server, part, { ...args, cursor: reply.cursor }) : reply;
}

/** A page whose test fails if it throws, logs an error or sends a request. */
export async function watchedPage(browser: Browser, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  return { page, problems };
}

/** Set PICTURES_DIR to keep each picture. */
export async function keepPicture(page: Page, name: string): Promise<void> {
  if (process.env.PICTURES_DIR) await page.screenshot({ path: join(process.env.PICTURES_DIR, `${name}.png`) });
}

const hostScript = once(async () => {
  const { outputFiles } = await build({ entryPoints: ["test/view/host-page.ts"], bundle: true, write: false });
  return outputFiles[0].text;
});

/** Does what a host does when the model calls a tool that has a view. Its MCP client is the server's. */
export async function hostCall(browser: Browser, server: any, name: string, args: any = {}, host: any = {}) {
  const { tools } = await server.client.listTools();
  const tool = tools.find((listed: any) => listed.name === name);
  const { contents } = await server.client.readResource({ uri: tool._meta.ui.resourceUri });
  const { page } = await watchedPage(browser, { viewport: { width: 820, height: 720 } });
  const partsRead: string[] = [];
  await page.exposeFunction("readResource", (params: any) => {
    partsRead.push(new URL(params.uri).pathname.slice(1));
    // The page may be closed while a read is under way.
    return server.client.readResource(params).catch(() => ({ contents: [] }));
  });
  await page.addScriptTag({ content: await hostScript() });
  const hostContext = { toolInfo: { tool }, theme: "light", availableDisplayModes: ["inline", "fullscreen"] };
  const capabilities = host.capabilities ?? { serverTools: {}, serverResources: {} };
  const bridge = (method: string, params: unknown) =>
    page.evaluate(([method, params]: any) => (globalThis as any).bridge[method](params), [method, params]);

  await page.evaluate((given) => (globalThis as any).mount(given), {
    html: contents[0].text,
    hostContext,
    capabilities,
  });
  await bridge("sendToolInput", { arguments: args });
  const result = host.result ?? (await server.client.callTool({ name, arguments: args }));
  await bridge("sendToolResult", result);
  const methods = () => page.evaluate(() => [...(globalThis as any).methods].sort());
  return { page, view: page.frameLocator("iframe"), result, partsRead, bridge, methods };
}
