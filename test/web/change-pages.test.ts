import { describe, expect, test } from "vitest";
import { BGP_KEY, onRamp, plan, SERVICE_KEY, step } from "../broker/plan/plans.ts";
import { exampleWith, NETWORK } from "../support/broker.ts";
import { CHROMIUM } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { changeSite } from "./change-site.ts";
import { DESKTOP, PHONE } from "./pictures.ts";

const MINUTE_MS = 60_000;
const RAW_STATE = /not_sent|not_executed|outcome_unknown|executed|PROVISION|PENDING_|FAILED|the person/;
const network = (name: string) => ({ ...NETWORK, spec: { ...NETWORK.spec, name } });
const order = (name: string, vlan_tag: number) =>
  exampleWith({ name, a_side: { ...exampleWith({}).spec.a_side, link_protocol: { type: "dot1q", vlan_tag } } });

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  const site = changeSite();
  const { connect, review, press, showing, text, picture, open } = site;
  const named = (name: string) => site.simulator.estate.connections.find((each: any) => each.name === name).uuid;
  const rowOf = (name: string) => site.page.getByRole("row").filter({ hasText: name });
  const writesOf = (name: string) => site.simulator.writes().filter(({ body }: any) => body?.name === name);

  async function expectOnFirstScreen(selectors: string[]) {
    for (const viewport of [PHONE, DESKTOP]) {
      await site.page.setViewportSize(viewport);
      const buttons = await site.page.locator(".answer").boundingBox();
      expect(buttons.y + buttons.height).toBeLessThanOrEqual(viewport.height);
      for (const selector of selectors) {
        const { y, height } = await site.page.locator(selector).boundingBox();
        expect(y + height, selector).toBeLessThanOrEqual(viewport === PHONE ? buttons.y : viewport.height);
      }
    }
  }

  test("the first screen has the verdict, the picture, the price, the account and the buttons", async () => {
    const resize = { change_type: "connection_update", spec: { uuid: named("warehouse-pri"), bandwidth_mbps: 500 } };
    await review(await connect(), resize);
    await picture("review");
    await expectOnFirstScreen(["#verdict", "#facts", ".pictures"]);
    expect(await text("#verdict")).toMatch(/^This will cause an outage\s+"warehouse-pri" carries/);
    expect(await text("#facts")).toMatch(/130 USD a month less.*No new commitment.*admin@example.com.*Analytics/s);
    const drawn = (caption: RegExp) => site.page.getByRole("img", { name: caption }).textContent();
    expect(await drawn(/^Before: warehouse-pri, se-router-1 to se-port-1: 2,000 Mbps/)).toContain("warehouse-sec");
    expect(await drawn(/^After: warehouse-pri, se-router-1 to se-port-1: 500 Mbps/)).toContain("warehouse-pri500 Mbps");
    expect(await text()).not.toMatch(/SHA-256|PATCH|bandwidth_mbps/);
    expect(await text()).toContain("Changes the bandwidth from 2,000 Mbps to 500 Mbps.");
    await press("Decline");
  });

  test("a plan whose third step is rejected says what exists, what is billing and how to go on", async () => {
    const mcp = await connect();
    const { change_id } = await review(mcp, onRamp(site.simulator, { term_months: 12 }));
    await picture("plan");
    await expectOnFirstScreen(["#verdict", "#facts", ".pictures"]);
    expect(await text("#facts")).toContain("Commits you to 12 months");
    expect(await site.page.content()).toContain(SERVICE_KEY);
    const body = [{ errorCode: "EQ-3142501", errorMessage: "The service key has no free port" }];
    site.simulator.inject({ operation: "createConnection", dryRun: false, skip: 1, status: 400, body });
    await press("Approve");
    await showing("The plan stopped at step 3 of 7");
    await picture("stopped");

    const { billing } = await mcp.getChange({ change_id });
    const bill = `${billing.totals[0].monthly_recurring.toLocaleString("en")} USD a month more`;
    expect(await text("#outcome")).toMatch(/"azure-two" was rejected\.\s+The service key has no free port\.\n/);
    for (const part of ["#outcome", "#facts"]) expect(await text(part)).toContain(bill);
    expect((await text("#made")).match(/\w+ "[\w-]+"/g)).toEqual(['Router "on-ramp"', 'Connection "azure-one"']);
    expect(await text("#next-moves")).toMatch(new RegExp(`Resume plan ${change_id}.*5 remaining.*Equinix portal`, "s"));
    expect(await text()).not.toMatch(RAW_STATE);
    expect(await site.page.content()).not.toMatch(new RegExp(`${SERVICE_KEY}|${BGP_KEY}`));

    await review(mcp, { change_type: "plan", spec: { resume: change_id } });
    await press("Approve");
    await site.page.locator("#made").getByText('Connection "azure-two"', { exact: true }).waitFor();
    await open("/account/changes?q=azure-two");
    expect(await rowOf("Plan").count()).toBe(2);
    await rowOf("Resumes a stopped plan").getByRole("link", { name: "Resumes" }).click();
    await showing("The plan stopped at step 3 of 7");
    expect(await text("#byline")).toContain("Resumed by a later plan");
    expect(await text("#next-moves")).not.toContain("Resume plan");
  });

  test("a last step that drops every route is at the top, as a danger", async () => {
    const { ids } = site.simulator;
    const filter = { type: "BGP_IPv4_PREFIX_FILTER", name: "unused-range", project_id: ids.projects.production };
    const attach = (leg: string) =>
      step(leg, "route_filter_attach", {
        connection_uuid: named(leg),
        route_filter_uuid: "@filter.uuid",
        direction: "INBOUND",
      });
    const steps = [
      step("lan", "network_create", network("routine").spec),
      step("filter", "route_filter_create", filter),
      step("rule", "route_filter_rule_create", { route_filter_uuid: "@filter.uuid", prefix: "198.18.0.0/16" }),
      ...["warehouse-pri", "warehouse-sec"].map(attach),
    ];
    await review(await connect(), plan(...steps));
    await picture("danger");
    await expectOnFirstScreen(["#verdict", "#facts", ".pictures"]);
    expect(await text("#verdict.danger")).toMatch(/^This will cause an outage\s+Step 5: /);
    expect(await text("#step-5")).toBe("Outage");
    expect(await site.page.locator("g.link.danger .label").allTextContents()).toEqual(["1,000 Mbps, 0 routes in"]);
    await press("Decline");
  });

  test("a recipe's page has its headline, what it left out and chose, and afterwards how to undo it", async () => {
    const mcp = await connect();
    const proposal = await mcp.propose({ change_type: "traffic_drain", spec: { resource: "SV" } });
    await site.page.goto((await mcp.confirm(proposal)).review_url);
    await picture("recipe");
    await expectOnFirstScreen(["#verdict", "#facts"]);
    expect(await text("h1")).toMatch(/^Drain/);
    const told = await site.page.locator("main").textContent();
    const { left_out, decisions, remaining_work: forAssistant } = proposal;
    // The same work, without the names of fields that only the assistant uses.
    const remaining_work = forAssistant.map((work: string) =>
      work
        .replace("propose undo with this change_id", "ask your assistant to undo this")
        .replace("name it in include", "tell your assistant to include it"),
    );
    const notes = [...left_out.map(({ name }: any) => name), decisions[0].choice.replace(/\.$/, ""), ...remaining_work];
    expect(notes.length).toBeGreaterThan(2);
    for (const note of notes) expect(told).toContain(note);
    expect(await text(".pictures")).toContain("BGP disabled");
    await press("Decline");

    const renamed = await review(mcp, {
      change_type: "connection_update",
      spec: { uuid: named("warehouse-pri"), name: "wh-1" },
    });
    await press("Approve");
    await showing("This is done");
    const [, change_id] = /Undo (change-\w+)/.exec(await text("#next-moves"))!;
    expect(change_id).toBe(renamed.change_id);
    await review(mcp, { change_type: "undo", spec: { change_id } });
    await press("Approve");
    await showing("This is done");
    expect(named("warehouse-pri")).toBeDefined();
  });

  test("a double click on Approve, and a reload after it, show the outcome", async () => {
    await review(await connect(), order("dc-to-crm", 1001));
    await picture("order");
    expect(await text("#facts")).toMatch(/Project\s+Production\s+That of its port\. The order names none\./);
    const statuses: number[] = [];
    const note = (reply: any) => statuses.push(reply.status());
    site.page.on("response", note);
    // The second click lands while the first is still being sent.
    site.simulator.inject({ operation: "createConnection", dryRun: false, delayMs: 300 });
    const { x, y } = await site.page.getByRole("button", { name: "Approve" }).boundingBox();
    await site.page.mouse.dblclick(x + 10, y + 10, { delay: 40 });
    await site.page.locator("#made li").waitFor();
    await site.page.reload();
    site.page.off("response", note);
    expect(await text("#made")).toContain('Connection "dc-to-crm"');
    expect(await text()).not.toMatch(/changed nothing|did nothing/);
    expect([...new Set(statuses)].sort()).toEqual([200, 303]);
    expect(writesOf("dc-to-crm")).toHaveLength(1);
  });

  test("a connection that waits for its provider, comes up and later fails is shown as it is now", async () => {
    const { change_id } = await review(await connect(), order("dc-to-archive", 1002));
    await press("Approve");
    await site.page.locator("#made li").waitFor();
    const stages = [
      ["held", "PROVISIONED", "PENDING_APPROVAL", "Not ready yet", /It is the provider's move\..*billing/],
      ["down", "PROVISIONED", "PROVISIONED", "Link down", /its link is down/],
      ["done", "PROVISIONED", "PROVISIONED", "Done", /This is done/],
      [
        "failed",
        "REJECTED",
        "REJECTED",
        "Failed",
        /failed after Fabric had accepted it\s+Fabric now shows it as rejected\./,
      ],
    ] as const;
    for (const [name, equinixStatus, providerStatus, word, said] of stages) {
      const operation = { equinixStatus, providerStatus, operationalStatus: name === "down" ? "DOWN" : "UP" };
      site.simulator.estate.update("connections", named("dc-to-archive"), { state: "ACTIVE", operation });
      // On a busy machine the list may give up on Fabric, and say only that it was sent.
      const listed = () => open(`/account/changes?q=${change_id}`).then(() => text("td.state"));
      await expect.poll(listed, { timeout: 30_000 }).toBe(word);
      await site.page.getByRole("link", { name: "dc-to-archive" }).click();
      expect(await text("#outcome")).toMatch(said);
      expect(await text()).not.toMatch(RAW_STATE);
      await picture(name);
    }
    expect(await text("#facts")).toContain("May be billing");
  });

  test("a rejected change quotes Fabric, and one with no sentences of its own shows its request", async () => {
    const spec = { route_filter_uuid: site.simulator.ids.routeFilter, prefix: "198.19.0.0/16" };
    await review(await connect(), { change_type: "route_filter_rule_create", spec });
    expect(await text(".exact")).toContain('prefix = "198.19.0.0/16"');
    const body = [{ errorCode: "EQ-3044101", errorMessage: "The filter is locked" }];
    site.simulator.inject({ operation: "createRouteFilterRule", status: 400, body });
    await press("Approve");
    await showing("Fabric rejected this");
    expect(await text("#outcome")).toMatch(/The filter is locked\..*Nothing changed/s);
    await picture("rejected");
  });

  test("an unknown outcome says not to reorder, and is found once Fabric answers", async () => {
    await review(await connect(), network("storage-lan"));
    site.simulator.inject({ operation: "createNetwork", dryRun: false, when: "after", reset: true });
    site.simulator.inject({ operation: "searchNetworks", status: 403, times: Number.POSITIVE_INFINITY });
    await press("Approve");
    await showing("It is not known whether this went through");
    expect(await text("#outcome")).toContain("Do not order it again yet.");
    await picture("unknown");
    expect(await text("#outcome")).not.toContain("billing");
    site.simulator.clearFaults();
    await site.page.reload();
    expect(await text("#made")).toContain('Network "storage-lan"');
    expect(writesOf("storage-lan")).toHaveLength(1);
  });

  test("a running plan shows its progress by itself, and leaves the reader's focus, folds and scroll alone", async () => {
    const gates = [0, 1].map(() => {
      let release = () => {};
      const gate = new Promise<void>((resolve) => {
        release = resolve;
      });
      return { gate, release };
    });
    const steps = Array.from({ length: 14 }, (_, at) => step(`n${at}`, "network_create", network(`lan-${at}`).spec));
    const { change_id } = await review(await connect(), plan(...steps));
    await picture("long-plan");
    expect(await site.page.locator(".steps tbody tr:visible").allInnerTexts()).toEqual([
      expect.stringContaining("14 × Create"),
    ]);
    for (const [index, { gate }] of gates.entries()) {
      const match = ({ body }: any) => body.name === `lan-${index * 3 + 1}`;
      site.simulator.inject({ operation: "createNetwork", dryRun: false, match, gate });
    }
    await press("Approve");
    await showing("Running: 1 of 14 steps sent");
    await open("/account/changes?outcome=running");
    await site.page.locator(`a[href$="${change_id}"]`).click();

    await site.page.locator(".group summary").press("Enter");
    await picture("running");
    const last = site.page.locator(".steps summary").last();
    await last.press("Enter");
    const placeOf = async () => Math.round((await last.boundingBox()).y);
    const place = await placeOf();
    expect(await site.page.evaluate("window.marker = 1, scrollY")).toBeGreaterThan(0);
    gates[0].release();
    await showing("Running: 4 of 14 steps sent");
    gates[1].release();
    await showing("This is done");
    expect(await text("#step-14")).toBe("Done");
    expect(await last.evaluate((it: any) => [it === document.activeElement, it.parentNode.open])).toEqual([true, true]);
    expect(await site.page.evaluate("window.marker")).toBe(1);
    expect(Math.abs((await placeOf()) - place)).toBeLessThanOrEqual(1);
  });

  test("a change is not crowded out by 100 proposals that nobody was asked about", async () => {
    const mcp = await connect();
    await review(mcp, network("finance-lan"));
    await press("Approve");
    await showing("This is done");
    for (let at = 0; at < 100; at++) await mcp.propose(network(`never-asked-${at}`));
    await open("/account/changes");
    expect(await site.page.locator("tbody tr").first().innerText()).toContain("finance-lan");
    expect(await text()).not.toContain("never-asked");
  });

  test("a revoked client's change stops waiting, and is kept as withdrawn", async () => {
    const { change_id } = await review(await connect("Old laptop"), network("lab-lan"));
    await open("/account/changes?outcome=waiting");
    expect(await text()).toContain("lab-lan");
    await open("/account/consents");
    await press("Revoke Old laptop");
    await site.page.getByRole("status").waitFor();
    skipAhead(11 * MINUTE_MS);
    await open("/account/changes?outcome=waiting");
    expect(await text()).not.toContain("lab-lan");
    await open(`/account/changes/${change_id}`);
    expect(await text("#outcome")).toMatch(/^This was withdrawn\s+The client that proposed it no longer has access/);
    await picture("withdrawn");
  });

  test("a review that is opened two minutes late says so", async () => {
    const pending = await (await connect()).change(network("branch-lan"));
    skipAhead(2 * MINUTE_MS + 1000);
    await site.page.goto(pending.review_url);
    expect(await text("#byline")).toContain("Proposed 2 minutes ago by Claude Code");
    await press("Decline");
    await showing("You declined this");
  });

  test("declined, expired and blocked are three words with reasons, and days later each still has its page", async () => {
    const mcp = await connect();
    await review(mcp, order("dc-to-backup", 1003));
    await press("Decline");
    await showing("You declined this");
    await picture("declined");
    const uuid = named("warehouse-sec");
    await review(mcp, { change_type: "connection_update", spec: { uuid, name: "warehouse-standby" } });
    site.simulator.estate.update("connections", uuid, { name: "renamed-by-hand" });
    await press("Approve");
    await showing("You approved this, but it was blocked");
    await picture("blocked");
    await review(mcp, {
      change_type: "connection_update",
      spec: { uuid: named("warehouse-pri"), bandwidth_mbps: 200 },
    });
    await open("/account/changes");
    await picture("changes");

    skipAhead(3 * 24 * 60 * MINUTE_MS);
    await site.server.sweep();
    const endings = [
      ["dc-to-backup", "Declined", /^You declined this\s+Nothing was sent/],
      ["to 200 Mbps", "Expired", /^This expired before you answered\s+Nothing was sent/],
      [
        "warehouse-standby",
        "Blocked",
        /blocked\s+The resource has changed since this was proposed\.\s+Nothing was sent/,
      ],
      ["2 of 7 steps sent", "Stopped", /^The plan stopped at step 3 of 7/],
    ] as const;
    for (const [name, word, reason] of endings) {
      await open("/account/changes");
      await site.page.getByRole("navigation", { name: "Outcome" }).getByRole("link", { name: word }).click();
      expect(await rowOf(name).innerText()).toMatch(new RegExp(`3 days ago.*${word}`, "s"));
      await rowOf(name).getByRole("link").first().click();
      expect(await text("#outcome")).toMatch(reason);
      if (word !== "Expired") continue;
      await picture("expired");
      expect(await text("#facts")).toMatch(/No change to your bill\s+As proposed: 170 USD a month less/);
      expect(await text()).not.toMatch(/[a-z]_[a-z]/);
    }
  });
});
