import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SERVICE_KEY } from "../broker/plan/plans.ts";
import { EXAMPLE, exampleWith, NETWORK } from "../support/broker.ts";
import { CHROMIUM } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, connect, ERAS, scratchDir, spawnServer } from "../support/harness.ts";
import { statusWithHost, Visitor } from "../support/remote.ts";
import { openPage } from "../support/remote-browser.ts";
import { startLocal } from "./local-site.ts";
import { pictureOf } from "./pictures.ts";

const APPROVE = { decision: "approve" };

async function openedChange() {
  const started = await startLocal(connect);
  const { pending, address } = await started.putUp();
  const visitor = new Visitor(address);
  return { ...started, pending, visitor, page: await visitor.visit(address) };
}

// Elsewhere BROWSER names an application, which a script cannot stand in for.
describe.skipIf(process.platform !== "linux")("review pages on stdio", () => {
  test.skipIf(!CHROMIUM).each(ERAS)(
    "in Chromium, a client with no forms gets one change approved and one declined (%s)",
    async (era) => {
      const { simulator, mcp, putUp } = await startLocal(spawnServer, { era });
      const page = await openPage();
      const first = await putUp(EXAMPLE);
      await page.goto(first.address);
      await page.reload();
      expect(await page.getByRole("main").innerText()).toContain("this server must stay running");
      await pictureOf(page, "local-review");
      await page.getByText("The exact request").click();
      expect(await page.getByRole("main").innerText()).toContain('name = "dc-port-to-aws"');
      expect(simulator.writes()).toEqual([]);
      await page.getByRole("button", { name: "Approve" }).click();
      await page.getByRole("heading", { name: "What this made" }).waitFor();
      expect(await mcp.getChange(first.pending)).toMatchObject({
        executed: true,
        human_confirmation: { status: "accepted" },
      });

      const second = await putUp();
      await page.goto(second.address);
      await page.getByRole("button", { name: "Decline" }).click();
      await page.getByRole("heading", { name: "You declined this" }).waitFor();
      await page.getByRole("link", { name: "Changes" }).click();
      await pictureOf(page, "local-changes");
      await page.getByRole("link", { name: "dc-port-to-aws" }).click();
      await page.getByRole("heading", { name: "What this made" }).waitFor();
      expect(await mcp.getChange(second.pending)).toMatchObject({
        executed: false,
        human_confirmation: { status: "declined" },
      });
      expect(simulator.writes()).toHaveLength(1);
    },
  );

  test.skipIf(!CHROMIUM)("a running change says that the server must stay running, and when it has gone", async () => {
    const { simulator, mcp, putUp } = await startLocal(spawnServer);
    const page = await openPage();
    await page.goto((await putUp()).address);
    simulator.inject({ operation: "createNetwork", dryRun: false, hang: true });
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByRole("status").getByText("must stay running").waitFor();
    process.kill(mcp.pid, "SIGKILL");
    await page.getByRole("alert").getByText("lost touch with the server").waitFor();
    await pictureOf(page, "local-offline");
    expect(await page.getByRole("alert").innerText()).toContain("open it, and ask how this stands");
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toContain("test-lan");
  });

  test.each(ERAS)("the link reaches no result, question or log (%s)", async (era) => {
    const capabilities = { elicitation: { form: {}, url: {} } };
    const { mcp, putUp } = await startLocal(spawnServer, {
      era,
      capabilities,
      onForm: () => ACCEPT,
      env: { EQUINIX_MCP_LOG_LEVEL: "debug" },
    });
    const { pending, address } = await putUp();
    const visitor = new Visitor(address);
    await visitor.submit(await visitor.visit(address), APPROVE);
    const told = JSON.stringify([
      pending,
      await mcp.getChange(pending),
      await mcp.call("fabric_get_change"),
      mcp.stderr(),
    ]);
    expect(told).toContain("executed");
    expect(told).not.toContain(address.split("/").at(-1));
    expect(mcp.forms).toEqual([]);
  });

  test("a link works in the first browser only, and for its own change", async () => {
    const { simulator, putUp, visitor, page, pending } = await openedChange();
    const latecomer = new Visitor(page.url);
    const unopened = { ...page, url: (await putUp(EXAMPLE)).address };
    const tries = [
      await latecomer.visit(page.url),
      await latecomer.submit(page, APPROVE),
      await latecomer.submit(unopened, APPROVE),
      await visitor.submit(unopened, APPROVE),
      await visitor.submit({ ...page, url: `/review/${pending.change_id}` }, APPROVE),
    ];
    expect(tries.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
    expect(simulator.writes()).toEqual([]);
  });

  test("a link shows the other changes, without their secrets, and cannot answer them", async () => {
    const { simulator, putUp, visitor, page } = await openedChange();
    const z_side = { service_profile_uuid: simulator.ids.profiles.azure, metro_code: "DC", peering_type: "PRIVATE" };
    const other = await putUp(exampleWith({ z_side: { ...z_side, authentication_key: SERVICE_KEY } }));
    const list = `${page.url}/changes`;
    const shown = await visitor.visit(`${list}/${other.pending.change_id}`);
    expect(shown.text).toContain("in the tab that was opened for it");
    expect(shown.text).not.toMatch(new RegExp(`${SERVICE_KEY}|<button`));
    expect((await visitor.submit(shown, APPROVE)).status).toBe(404);
    expect((await new Visitor(list).visit(list)).status).toBe(403);
    expect(simulator.writes()).toEqual([]);
  });

  test("another site or Host executes nothing, and does not use the link up", async () => {
    const { simulator, putUp } = await startLocal(connect);
    const { address } = await putUp();
    expect(await statusWithHost(address, "rebound.example.com")).toBe(403);
    const visitor = new Visitor(address);
    const page = await visitor.visit(address);
    expect([page.status, page.headers.get("x-frame-options")]).toEqual([200, "DENY"]);
    expect((await visitor.submit(page, APPROVE, { origin: simulator.url })).status).toBe(403);
    expect(simulator.writes()).toEqual([]);
  });

  test("a second click executes nothing", async () => {
    const { simulator, visitor, page } = await openedChange();
    const clicks = await Promise.all([visitor.submit(page, APPROVE), visitor.submit(page, APPROVE)]);
    expect(clicks.map(({ status }) => status)).toEqual([200, 200]);
    expect(simulator.writes()).toHaveLength(1);
  });

  test("an expired page executes nothing", async () => {
    const { simulator, visitor, page } = await openedChange();
    skipAhead(10 * 60_000);
    expect((await visitor.submit(page, APPROVE)).text).toContain("Nothing was sent");
    expect(simulator.writes()).toEqual([]);
  });

  test("a browser that cannot be started is reported, without the link", async () => {
    const { mcp } = await startLocal(connect, { env: { BROWSER: join(scratchDir(), "missing") } });
    const result = await mcp.change(NETWORK);
    expect(result).toMatchObject({
      executed: false,
      human_confirmation: { status: "failed", detail: expect.stringContaining("missing") },
    });
    expect(JSON.stringify(result)).not.toContain("/review/");
  });
});
