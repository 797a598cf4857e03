import { expect, test } from "vitest";
import { CHROMIUM } from "../support/browser.ts";
import { simulate } from "../support/harness.ts";
import { serve, serveReplicas } from "../support/remote.ts";
import { openPage, signInOn } from "../support/remote-browser.ts";

const IN_BROWSER = {
  EQUINIX_MCP_TOOLSETS: "default,operate",
  EQUINIX_MCP_APPROVAL: "browser",
  EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100",
};

test.skipIf(!CHROMIUM)("a review page opens with the verdict, and only a danger looks like one", async () => {
  const simulator = await simulate();
  const mcp = await (await serveReplicas(simulator, IN_BROWSER, serve)).connect("admin", { level: "fabricManager" });
  const { uuid } = simulator.estate.connections.find(({ name }) => name === "warehouse-pri")!;
  const pageFor = async (fields: object) =>
    (await mcp.change({ change_type: "connection_update", spec: { uuid, ...fields } })).review_url;
  const page = await openPage({ width: 760, height: 800 });
  const top = page.locator("main section").first();

  await page.goto(await pageFor({ bandwidth_mbps: 500 }));
  await signInOn(page, simulator.accounts.admin);
  expect(await top.innerText()).toMatch(/^This will cause an outage\s+"warehouse-pri" carries/);
  expect(await top.getAttribute("class")).toBe("note verdict danger");

  await page.goto(await pageFor({ name: "renamed" }));
  expect(await top.innerText()).toBe("No risk to the network was found");
  expect(await page.locator("main :is(.danger, .warning)").count()).toBe(0);
});
