import { describe, expect, test } from "vitest";
import { onRamp } from "../broker/plan/plans.ts";
import { workingChange } from "../resources/working-specs.ts";
import { EXAMPLE } from "../support/broker.ts";
import { CHROMIUM } from "../support/browser.ts";
import { connect } from "../support/harness.ts";
import { openPage } from "../support/remote-browser.ts";
import { startLocal } from "./local-site.ts";
import { pictureOf } from "./pictures.ts";

async function localPage(env = {}) {
  const local = await startLocal(connect, { env: { EQUINIX_MCP_TOOLSETS: "mutate,operate,provision", ...env } });
  const page = await openPage();
  return {
    ...local,
    page,
    text: (selector = "main") => page.locator(selector).innerText(),
    showing: (name: string | RegExp) => page.getByRole("heading", { name }).waitFor(),
    approve: () => page.getByRole("button", { name: "Approve" }).click(),
  };
}

// Elsewhere BROWSER names an application, which a script cannot stand in for.
describe.skipIf(!CHROMIUM || process.platform !== "linux")("the local pages in Chromium", () => {
  test("an order that failed later may be billing, and is not drawn as made", async () => {
    const { simulator, putUp, page, text, showing, approve } = await localPage();
    await page.goto((await putUp(EXAMPLE)).address);
    await approve();
    await showing("What this made");
    const { uuid } = simulator.estate.connections.find(({ name }: any) => name === EXAMPLE.spec.name);
    const operation = { equinixStatus: "REJECTED", providerStatus: "REJECTED" };
    simulator.estate.update("connections", uuid, { state: "ACTIVE", operation });
    await page.reload();
    await showing("This failed after Fabric had accepted it");
    await pictureOf(page, "local-failed");
    expect(await text("#facts")).toContain("May be billing");
    expect(await text("#made .amount")).toBe("perhaps +130 USD/mo");
    expect(await page.locator("figcaption").allTextContents()).toEqual(["Before", "Intended"]);
  });

  test("a question that the assistant withdrew says how to ask again, also to someone who then approves", async () => {
    const { simulator, mcp, opened, page, text, showing, approve } = await localPage({
      EQUINIX_MCP_ELICIT_TIMEOUT_MS: "60000",
    });
    const cancelling = new AbortController();
    const proposal = await mcp.propose(EXAMPLE);
    const confirming = mcp.confirm(proposal, { signal: cancelling.signal }).catch(() => {});
    await expect.poll(opened, { timeout: 30_000 }).toHaveLength(1);
    await page.goto(opened()[0]!);
    cancelling.abort();
    await confirming;
    await expect.poll(async () => (await mcp.getChange(proposal)).state, { timeout: 30_000 }).toBe("not_executed");
    await approve();
    await showing("This was withdrawn");
    await pictureOf(page, "local-withdrawn");
    expect(await text("#outcome")).toMatch(/before you answered\.\s+Nothing was sent.*propose it again/);
    expect(await text("#facts")).toMatch(/^Your bill\s+No change to your bill/);
    expect(simulator.writes()).toEqual([]);
  });

  test("a running plan keeps its whole price and term, and marks the step that it waits at", async () => {
    const { simulator, putUp, page, text, showing, approve } = await localPage();
    await page.goto((await putUp(onRamp(simulator, { term_months: 12 }))).address);
    let release = () => {};
    const gate = new Promise<void>((resolve) => {
      release = resolve;
    });
    simulator.inject({ operation: "createConnection", dryRun: true, skip: 1, gate });
    const [price] = /[\d,]+ USD a month more/.exec(await text("#facts"))!;
    await approve();
    await showing("Running: 2 of 7 steps sent");
    await pictureOf(page, "local-running");
    expect(await page.locator("td.state").allInnerTexts()).toEqual([
      "Sent",
      "Sent",
      "Running",
      ...Array(4).fill("Queued"),
    ]);
    expect(await text("#facts")).toMatch(new RegExp(`^Price\\s+${price}\\s+So far: .*Commits you to 12 months`, "s"));
    release();
    await page.locator("#made li").first().waitFor();
  });

  test("links that a change leaves as they are drawn are drawn once", async () => {
    const { simulator, putUp, page } = await localPage();
    const captionsFor = async (changeType: string) => {
      await page.goto((await putUp(workingChange(simulator, changeType))).address);
      return page.locator("#links :is(figcaption, th)").allTextContents();
    };
    expect(await captionsFor("connection_update")).toEqual(["Before", "After", "Link", "Before", "After"]);
    const once = "Before and after";
    expect(await captionsFor("route_aggregation_rule_create")).toEqual([once, "Link", once]);
    await pictureOf(page, "local-unchanged");
    expect(await page.locator("g.down .label").textContent()).toBe("pending interface configuration");
  });
});
