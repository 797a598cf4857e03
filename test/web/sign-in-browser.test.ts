import { EventEmitter, once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { scratchDir, simulate } from "../support/harness.ts";
import { hostAskingToSignIn } from "../support/host.ts";
import { type Application, serve, spawnRemote } from "../support/remote.ts";
import { signInOn } from "../support/remote-browser.ts";

const METROS = ["fabric_search", { resource: "metros" }] as const;
const COMPANY = { name: "Use your company account" };
const titleOf = (page: Page) => page.getByRole("heading", { level: 1 }).innerText();

async function fillIn(page: Page, { clientId, clientSecret }: Application) {
  await page.getByLabel("Client id").fill(clientId);
  await page.getByLabel("Client secret").fill(clientSecret);
  return page.getByRole("button", { name: "Sign in" });
}

async function problemAfter(page: Page, application: Application): Promise<string> {
  const button = await fillIn(page, application);
  await Promise.all([page.waitForEvent("load"), button.click()]);
  return page.getByRole("alert").innerText();
}

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** Gives a way to open tabs that share their cookies. */
  async function newWindow() {
    const context = await browser.newContext({ viewport: { width: 320, height: 640 } });
    onTestFinished(() => context.close());
    return async (address: string | URL) => {
      const page = await context.newPage();
      await page.goto(String(address));
      return page;
    };
  }

  test("two hosts open a sign-in tab each, and both get in", async () => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const [open, hosts] = [await newWindow(), [await hostAskingToSignIn(url), await hostAskingToSignIn(url)]];
    const tabs = [await open(hosts[0]!.address), await open(hosts[1]!.address)];
    for (const [n, role] of (["admin", "viewer"] as const).entries()) {
      await signInOn(tabs[n]!, simulator.accounts[role]);
      await (await hosts[n]!.approveOn(tabs[n]!)).call(...METROS);
      expect(simulator.requests.at(-1)!.user).toBe(`${role}@example.com`);
    }
  });

  test.each(["Equinix", "the next page"])("a second click on Sign in while waiting for %s signs in", async (slow) => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const page = await (await newWindow())(new URL("/account", url));
    const box = (await (await fillIn(page, simulator.accounts.admin)).boundingBox())!;
    const release = new EventEmitter();
    let isCookieReplaced = false;
    // The browser takes the new cookie, and is never given the page that follows.
    const holdNextPage = (route: any) => route.fetch().then(() => (isCookieReplaced = true));
    if (slow === "Equinix") simulator.inject({ operation: "token", gate: once(release, "go") });
    else await page.route("**/account/sign-in?*", holdNextPage, { times: 1 });
    await page.mouse.click(box.x + 5, box.y + 5);
    const isWaiting = () => (slow === "Equinix" ? simulator.requests.length === 1 : isCookieReplaced);
    await expect.poll(isWaiting, { timeout: 30_000 }).toBe(true);
    await Promise.all([
      page.waitForRequest((request) => request.method() === "POST"),
      page.mouse.click(box.x + 5, box.y + 5),
    ]);
    release.emit("go");
    await page.waitForURL("**/account/consents");
    expect(await page.getByRole("main").innerText()).toContain("admin@example.com");
  });

  test("a form whose cookie has gone leads back to one that works", async () => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const page = await (await newWindow())(new URL("/account/changes", url));
    await page.context().clearCookies();
    await (await fillIn(page, simulator.accounts.admin)).click();
    await page.getByRole("link", { name: "Open the page again" }).click();
    await signInOn(page, simulator.accounts.admin);
    expect(new URL(page.url()).pathname).toBe("/account/changes");
  });

  test("each wrong secret says what is left, and an outage is in plain words and costs no attempt", async () => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const page = await (await newWindow())(new URL("/account", url));
    const wrong = { ...simulator.accounts.admin, clientSecret: "mistyped" };
    expect(await problemAfter(page, wrong)).toContain("2 attempts are left");
    simulator.inject({ operation: "token", reset: true });
    const outage = await problemAfter(page, wrong);
    expect(outage).toMatch(/could not reach Equinix.*did not count/s);
    expect(outage).not.toMatch(/[A-Z]+_[A-Z]+|ECONN/);
    expect(await problemAfter(page, wrong)).toMatch(/One attempt is left.*an hour/);
    expect(await problemAfter(page, wrong)).toMatch(/the last attempt.*try again in \d+ minutes/);
    expect(await problemAfter(page, simulator.accounts.admin)).toMatch(/not sent again.*in \d+ minutes/s);
  });

  test("/, /fabric, /account and an unknown page all lead somewhere", async () => {
    const { url } = await serve(await simulate());
    const page = await (await newWindow())(new URL("/account", url));
    expect(await titleOf(page)).toBe("Sign in");
    for (const path of ["/", "/fabric", "/fabric/", "/nowhere"]) {
      await page.goto(new URL(path, url).href);
      expect(await page.getByRole("main").innerText()).toContain(url);
      await page.getByRole("link", { name: "Your clients" }).click();
      await page.waitForURL("**/account/sign-in?*");
    }
  });

  test("a host that was given localhost signs in", async () => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const host = await hostAskingToSignIn(url.replace("127.0.0.1", "localhost"));
    const page = await (await newWindow())(host.address);
    await signInOn(page, simulator.accounts.admin);
    expect((await (await host.approveOn(page)).call(...METROS)).total).toBeGreaterThan(0);
  });

  test("serve --demo has a company sign-in, in two tabs, and its hosts outlast a restart with a data folder", async () => {
    const [configured, EQUINIX_MCP_DATA_DIR] = [await simulate(), scratchDir()];
    const server = await spawnRemote(configured, { EQUINIX_MCP_DATA_DIR }, ["--demo"]);
    const [open, host] = [await newWindow(), await hostAskingToSignIn(server.url)];
    const tabs = [await open(host.address), await open(`http://localhost:${server.port}/account`)];
    for (const tab of tabs) {
      expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(320);
      await tab.getByRole("link", COMPANY).click();
    }
    for (const tab of tabs.toReversed()) {
      await tab.getByRole("button", { name: "operator@example.com" }).click();
      await tab.getByRole("button", { name: "Sign out" }).waitFor();
    }
    const clients = [await host.approveOn(tabs[0]!), await server.connect("viewer")];

    await server.close();
    const again = await spawnRemote(configured, { EQUINIX_MCP_DATA_DIR }, ["--demo", "--port", String(server.port)]);
    for (const { call } of clients) expect(await call(...METROS)).toMatchObject({ simulated: true });
    await tabs[1]!.reload();
    expect(await tabs[1]!.getByRole("main").innerText()).toMatch(/operator@example.com.*Granted/s);
    expect(again.stdout()).toContain(`Sign-ins are kept in ${join(EQUINIX_MCP_DATA_DIR, "practice")}`);
    expect([readdirSync(EQUINIX_MCP_DATA_DIR), configured.requests]).toEqual([["practice"], []]);
  });
});

test("serve --demo with no data folder says that it will forget", async () => {
  const server = await spawnRemote(await simulate(), { EQUINIX_MCP_DATA_DIR: "" }, ["--demo"]);
  await expect.poll(server.stdout).toContain("Nothing is kept, so after a restart");
});
