import { describe, expect, test } from "vitest";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { EXAMPLE, NETWORK } from "../support/broker.ts";
import { CHROMIUM } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, type ClientOptions, ERAS, simulate } from "../support/harness.ts";
import { connectWithToken, csrfOf, serve, serveReplicas, Visitor } from "../support/remote.ts";
import { openPage, signInOn } from "../support/remote-browser.ts";

const APPROVE = { decision: "approve" };
const level = "fabricManager";
// The shortest wait, so that a confirm comes back as pending at once.
const IN_BROWSER = {
  EQUINIX_MCP_TOOLSETS: "default,mutate",
  EQUINIX_MCP_APPROVAL: "browser",
  EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100",
};

async function waitingChange(options: ClientOptions = {}, change: object = NETWORK) {
  const simulator = await simulate();
  const server = await serveReplicas(simulator, IN_BROWSER, serve);
  const mcp = await server.connect("admin", { level, ...options });
  const pending = await mcp.change(change);
  expect(pending).toMatchObject({ executed: false, human_confirmation: { status: "pending" } });
  return { simulator, server, mcp, pending, page: await mcp.visitor.visit(`/account/changes/${pending.change_id}`) };
}

test.skipIf(!CHROMIUM).each(ERAS)(
  "in Chromium, a client with no forms gets one change approved and one declined (%s)",
  async (era) => {
    const { simulator, server, mcp, pending } = await waitingChange({ era }, EXAMPLE);
    const page = await openPage();
    await page.goto(pending.review_url);
    await signInOn(page, simulator.accounts.admin);
    await page.getByText("The exact request").click();
    expect(await page.getByRole("main").innerText()).toContain('name = "dc-port-to-aws"');
    expect(simulator.writes()).toEqual([]);
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByRole("heading", { name: "What this made" }).waitFor();
    const approved = await mcp.getChange(pending);
    expect(approved).toMatchObject({ executed: true, human_confirmation: { status: "accepted" } });
    expect(await page.locator("#made").innerText()).toContain(approved.result.uuid);

    const second = await mcp.change(NETWORK);
    await page.goto(new URL("/account/changes", server.url).href);
    expect(await page.getByRole("main").innerText()).toContain(approved.result.name);
    await page.getByRole("link", { name: "test-lan" }).click();
    await page.getByRole("button", { name: "Decline" }).click();
    await page.getByRole("heading", { name: "You declined this" }).waitFor();
    expect(await mcp.getChange(second)).toMatchObject({ executed: false, human_confirmation: { status: "declined" } });
    expect(simulator.writes()).toHaveLength(1);
  },
);

describe("nothing is executed by", () => {
  test("the MCP token", async () => {
    const { simulator, server, mcp, page } = await waitingChange();
    const [name] = [...mcp.visitor.cookies.keys()].filter((cookie) => cookie.startsWith("fabric"));
    const holder = new Visitor(server.url);
    holder.cookies.set(name!, mcp.token);
    const headers = { authorization: `Bearer ${mcp.token}` };
    const shown = await holder.visit(`${page.url}?access_token=${mcp.token}`, { headers });
    expect(shown.url).toContain("/account/sign-in");
    expect((await holder.submit(page, { ...APPROVE, csrf: csrfOf(shown) }, headers)).url).toContain("/account/sign-in");
    expect((await holder.submit(page, APPROVE, headers)).status).toBe(403);
    expect(simulator.writes()).toEqual([]);
  });

  test("another person", async () => {
    const { simulator, server, page } = await waitingChange();
    const colleague = new Visitor(server.url);
    const shown = await colleague.open(page.url, simulator.accounts.operator);
    expect([shown.status, shown.text.includes("test-lan")]).toEqual([404, false]);
    expect((await colleague.submit(shown, APPROVE)).status).toBe(404);
    expect(simulator.writes()).toEqual([]);
  });

  test("a cross-site post, or a link", async () => {
    const { simulator, mcp, page } = await waitingChange();
    expect((await mcp.visitor.submit(page, { ...APPROVE, csrf: "" })).status).toBe(403);
    expect((await mcp.visitor.submit(page, APPROVE, { origin: "https://other.example.com" })).status).toBe(403);
    await mcp.visitor.visit(`${page.url}?decision=approve&csrf=${csrfOf(page)}`);
    expect(simulator.writes()).toEqual([]);
  });

  test("a second click", async () => {
    const { simulator, mcp, page } = await waitingChange();
    const clicks = await Promise.all(Array.from({ length: 6 }, () => mcp.visitor.submit(page, APPROVE)));
    for (const { status, url, text } of clicks)
      expect([status, url, text]).toEqual([
        200,
        `${page.url}?pressed=approve`,
        expect.stringContaining("You approved it"),
      ]);
    expect(simulator.writes()).toHaveLength(1);
  });

  test("approving after declining", async () => {
    const { simulator, mcp, page } = await waitingChange();
    await mcp.visitor.submit(page, { decision: "decline" });
    expect((await mcp.visitor.submit(page, APPROVE)).text).toContain("You had already declined this");
    expect(simulator.writes()).toEqual([]);
  });

  test("an expired page", async () => {
    const { simulator, mcp, page, pending } = await waitingChange();
    skipAhead(10 * 60_000);
    expect((await mcp.visitor.submit(page, APPROVE)).text).toContain("Nothing was sent");
    expect((await mcp.getChange(pending)).human_confirmation.status).toBe("timed_out");
    expect(simulator.writes()).toEqual([]);
  });

  test("a page whose client has been revoked", async () => {
    const { simulator, mcp, page } = await waitingChange();
    const consents = await mcp.visitor.visit("/account/consents");
    await mcp.visitor.submit(consents, { grant: /name="grant" value="([^"]+)"/.exec(consents.text)![1]! });
    expect((await mcp.visitor.submit(page, APPROVE)).text).toContain("no longer has access");
    expect(simulator.writes()).toEqual([]);
  });

  test.each(ERAS)("a client that accepts the link itself (%s)", async (era) => {
    const capabilities = { elicitation: { form: {}, url: {} } };
    const { simulator, mcp, page } = await waitingChange({ era, capabilities, onForm: () => ACCEPT });
    await expect.poll(() => mcp.forms, { timeout: 30_000 }).toMatchObject([{ mode: "url", url: page.url }]);
    expect(simulator.writes()).toEqual([]);
  });
});

test("a confirm that is still waiting returns the outcome", async () => {
  const { connect } = await serveReplicas(
    await simulate(),
    { ...IN_BROWSER, EQUINIX_MCP_ELICIT_TIMEOUT_MS: "" },
    serve,
  );
  const { visitor, propose, confirm, getChange } = await connect("admin", { level });
  const proposal = await propose(NETWORK);
  const confirming = confirm(proposal);
  await expect.poll(async () => (await getChange(proposal)).state, { timeout: 30_000 }).toBe("asked");
  await visitor.submit(await visitor.visit(`/account/changes/${proposal.change_id}`), APPROVE);
  expect((await confirming).executed).toBe(true);
});

test("form-or-browser uses the page only for a client with no forms, and shows the same request", async () => {
  const { url, signIn } = await serve(await simulate(), { ...IN_BROWSER, EQUINIX_MCP_APPROVAL: "form-or-browser" });
  const { token, visitor } = await signIn("admin", { level });
  const withForms = await connectWithToken(url, token, { era: "modern", onForm: () => ({ action: "decline" }) });
  expect((await withForms.change(EXAMPLE)).review_url).toBeUndefined();
  const { review_url } = await (await connectWithToken(url, token)).change(EXAMPLE);
  const shown = (await visitor.visit(review_url)).text.replaceAll("&quot;", '"');
  const fields = withForms.forms[0].message.match(/(?<=^- )\S+ = .*/gm);
  expect(fields.length).toBeGreaterThan(5);
  for (const field of fields) expect(shown).toContain(`<li>${field}</li>`);
});

test("the list of changes labels each fact in plain words", async () => {
  const { mcp } = await waitingChange();
  const { text } = await mcp.visitor.visit("/account/changes");
  const labels = [...text.matchAll(/<th\b.*?>(.*?)<\/th>/g)].map(([, label]) => label);
  expect(labels).toEqual(["Change", "Price", "Outcome"]);
  expect(text).toMatch(/Test client.*>Waiting for you<\/span><\/td>/);
});

test("a page that can approve runs no script, and one that is live runs only its own", async () => {
  const { mcp, page } = await waitingChange();
  const live = await mcp.visitor.visit("/account/changes");
  const scriptsOf = ({ headers }: typeof page) =>
    /script-src ([^;]*)/.exec(headers.get("content-security-policy")!)![1];
  expect([scriptsOf(page), page.text.includes("<script")]).toEqual(["'none'", false]);
  expect(scriptsOf(live)).toMatch(/^'sha256-[\w+/=]+'$/);
});

test("a new service token is shown to the person once", async () => {
  const { example } = CHANGE_TYPES.find(({ name }) => name === "service_token_create")!;
  const { mcp, page, pending } = await waitingChange({}, { change_type: "service_token_create", spec: example });
  const [, uuid] = /<code class="token"><bdi>([0-9a-f-]{36})</.exec((await mcp.visitor.submit(page, APPROVE)).text)!;
  const afterwards = [
    await mcp.visitor.visit(page.url),
    await mcp.visitor.visit("/account/changes"),
    await mcp.getChange(pending),
  ];
  expect(JSON.stringify(afterwards)).not.toContain(uuid);
});

test("a double click still shows a new service token, to that browser only and not for long", async () => {
  const simulator = await simulate({ latencyMs: 20 });
  const { url, connect } = await serve(simulator, IN_BROWSER);
  const mcp = await connect("admin", { level });
  const { example } = CHANGE_TYPES.find(({ name }) => name === "service_token_create")!;
  const { review_url } = await mcp.change({ change_type: "service_token_create", spec: example });
  const elsewhere = new Visitor(url);
  const [page, theirs] = [
    await mcp.visitor.visit(review_url),
    await elsewhere.open(review_url, simulator.accounts.admin),
  ];
  const uuidOn = ({ text }: { text: string }) => /<code class="token"><bdi>([0-9a-f-]{36})</.exec(text)?.[1];

  const [first, second] = await Promise.all([mcp.visitor.submit(page, APPROVE), mcp.visitor.submit(page, APPROVE)]);
  // A click that arrives while the token is being made gets a page that looks again by itself.
  const settled = async (shown: typeof page) => {
    for (let now = shown; ; now = await mcp.visitor.visit(shown.url)) if (!now.text.includes("<script>")) return now;
  };
  const uuid = uuidOn(await settled(first));
  expect(uuid).toBeDefined();
  expect(uuidOn(await settled(second))).toBe(uuid);
  expect(uuidOn(await elsewhere.submit(theirs, APPROVE))).toBeUndefined();
  skipAhead(60_000);
  expect(uuidOn(await mcp.visitor.submit(page, APPROVE))).toBeUndefined();
  expect(simulator.writes()).toHaveLength(1);
});

test("a name that looks like markup stays text", async () => {
  const { mcp, page } = await waitingChange({}, { ...NETWORK, spec: { ...NETWORK.spec, name: "<b>lan</b>" } });
  for (const { text } of [page, await mcp.visitor.visit("/account/changes")]) {
    expect([text.includes("&lt;b&gt;lan"), text.includes("<b>")]).toEqual([true, false]);
  }
});
