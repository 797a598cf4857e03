import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { brokerSetup, EXAMPLE } from "../../support/broker.ts";
import { CHROMIUM } from "../../support/browser.ts";
import { ACCEPT, type ClientOptions, ERAS, scratchDir, simulate } from "../../support/harness.ts";
import { serve, serveReplicas } from "../../support/remote.ts";
import { openPage, signInOn } from "../../support/remote-browser.ts";

const CLIPPING = ["claude-code", "codex-mcp-client"];
const capabilities = { elicitation: { form: {}, url: {} } };
const BRIEFLY = { EQUINIX_MCP_ELICIT_TIMEOUT_MS: "300" };
const PENDING = { executed: false, human_confirmation: { status: "pending" } };

async function remotely(options: ClientOptions, env = {}) {
  const simulator = await simulate();
  const server = await serveReplicas(simulator, { EQUINIX_MCP_TOOLSETS: "mutate", ...env }, serve);
  const mcp = await server.connect("admin", { level: "fabricManager", capabilities, onForm: () => ACCEPT, ...options });
  const approveOnPage = async ({ change_id }: any) =>
    mcp.visitor.submit(await mcp.visitor.visit(`/account/changes/${change_id}`), { decision: "approve" });
  return { simulator, approveOnPage, ...mcp };
}

describe.each(ERAS)("%s", (era) => {
  // Elsewhere BROWSER names an application, which a script cannot stand in for.
  test.skipIf(process.platform !== "linux").each(CLIPPING)("%s on stdio is asked in the browser", async (hostName) => {
    const [BROWSER, noted] = [join(scratchDir(), "browser"), join(scratchDir(), "address")];
    writeFileSync(BROWSER, `#!/bin/sh\necho "$1" > "${noted}"\n`, { mode: 0o755 });
    const { change, forms, simulator } = await brokerSetup({ era, hostName, env: { BROWSER, ...BRIEFLY } });
    expect(await change()).toMatchObject(PENDING);
    await expect.poll(() => readFileSync(noted, "utf8"), { timeout: 30_000 }).toContain("/review/");
    expect([forms, simulator.writes()]).toEqual([[], []]);
  });

  test("a browser that does not open is no way round to the clipped form", async () => {
    const env = { BROWSER: join(scratchDir(), "missing"), EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" };
    const { change, forms, simulator } = await brokerSetup({ era, hostName: "claude-code", env });
    expect((await change()).human_confirmation).toEqual({
      status: "failed",
      detail: expect.stringContaining("BROWSER"),
    });
    expect([forms, simulator.writes()]).toEqual([[], []]);
  });

  test.each(CLIPPING)("%s over HTTP gets a link with the lead, and only the page approves", async (hostName) => {
    const { change, forms, simulator, approveOnPage } = await remotely({ era, hostName }, BRIEFLY);
    const pending = await change();
    expect(pending).toMatchObject(PENDING);
    const link = {
      mode: "url",
      url: pending.review_url,
      message: expect.stringMatching(/^No risk to the network was found\.\nOrder 500 Mbps/),
    };
    await expect.poll(() => forms, { timeout: 30_000 }).toMatchObject([link]);
    expect(simulator.writes()).toEqual([]);
    await approveOnPage(pending);
    expect(simulator.writes()).toHaveLength(1);
  });

  test.each([
    ["another client", "Visual Studio Code", {}],
    ["a clipping host whose operator chose forms", "claude-code", { EQUINIX_MCP_APPROVAL: "form" }],
  ])("%s keeps the form, where the second choice approves", async (_, hostName, env) => {
    const onForm = ({ requestedSchema }) => ({
      ...ACCEPT,
      content: { confirm: requestedSchema.properties.confirm.enum[1] },
    });
    expect(await (await remotely({ era, hostName, onForm }, env)).change()).toMatchObject({ executed: true });
  });

  test("declining the link closes the proposal", async () => {
    const onForm = () => sleep(200, { action: "decline" });
    const { change, getChange, simulator, approveOnPage } = await remotely({ era, hostName: "claude-code", onForm });
    const declined = { state: "not_executed", human_confirmation: { status: "declined" } };
    const result = await change();
    expect([result, await getChange(result)]).toMatchObject([declined, declined]);
    expect((await approveOnPage(result)).text).toContain("You had already declined this");
    expect(simulator.writes()).toEqual([]);
  });

  test("declining the link after approving on the page reports the order", async () => {
    const onForm = async ({ url }) => {
      await mcp.approveOnPage({ change_id: url.split("/").at(-1) });
      return { action: "decline" };
    };
    const mcp = await remotely({ era, hostName: "claude-code", onForm });
    expect(await mcp.change()).toMatchObject({ executed: true, human_confirmation: { status: "accepted" } });
  });

  test("Codex's own refusal of a plain http link leaves the page open", async () => {
    const { change } = await remotely({ era, hostName: "codex-mcp-client", onForm: () => ({ action: "decline" }) });
    expect(await change()).toMatchObject({ ...PENDING, review_url: expect.stringContaining("/account/changes/") });
  });

  test.each([{ action: "decline" }, { action: "cancel" }, { action: "accept", content: {} }, undefined])(
    "the answer %j is put down to the client, and the browser is offered",
    async (answer) => {
      const { detail } = (await (await brokerSetup({ era, onForm: answer && (() => answer) })).change())
        .human_confirmation;
      expect(detail).toMatch(/^The client .*EQUINIX_MCP_APPROVAL=\S*browser/);
    },
  );
});

test.skipIf(!CHROMIUM)("the review page tells what the form's lead does", async () => {
  const local = await brokerSetup();
  await local.change(EXAMPLE);
  const { change, simulator } = await remotely({ hostName: "claude-code" }, BRIEFLY);
  const page = await openPage();
  await page.goto((await change(EXAMPLE)).review_url);
  await signInOn(page, simulator.accounts.admin);
  const [verdict, action, price, ends] = await Promise.all(
    ["#verdict", "h1", ".price", ".pictures"].map((part) => page.locator(part).textContent()),
  );
  expect(local.forms[0].message.split("\n").slice(0, 3)).toEqual([
    `${verdict}.`,
    `${action}: ${price!.replace(" a month more", "/mo")}`,
    'From "dc-port-1" to "Example Cloud On-Ramp"',
  ]);
  expect(ends).toMatch(/dc-port-1.*Example Cloud On-Ramp/);
});
