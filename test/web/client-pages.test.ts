import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { NETWORK } from "../support/broker.ts";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { serveCompany } from "../support/company.ts";
import { simulate } from "../support/harness.ts";
import {
  authorizationRequest,
  connectWithToken,
  databaseOf,
  listenOnLoopback,
  postForm,
  publishClient,
  register,
  STORES,
  serve,
  serveReplicas,
  statusFor,
  storeEnvironment,
  Visitor,
} from "../support/remote.ts";
import { signInOn } from "../support/remote-browser.ts";
import { IN_BROWSER } from "./change-site.ts";
import { pictureOf } from "./pictures.ts";

const DAY = 86_400_000;
const CLIENTS = "/account/consents";

/** A host's loopback listener. Like real ones, it redeems its code before it answers the browser. */
async function startLogin(url: string, known?: string) {
  const login: any = { callbacks: [], answers: true };
  const listener = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, url);
    if (pathname !== "/callback") return void response.end();
    login.callbacks.push(searchParams);
    const code = searchParams.get("code");
    const form = { grant_type: "authorization_code", client_id: login.clientId, code_verifier: verifier, redirect_uri };
    if (code) login.token = (await postForm(url, "/oauth/token", { ...form, code })).access_token;
    if (login.answers) response.end("Back at the host");
  });
  const redirect_uri = `http://127.0.0.1:${await listenOnLoopback(listener)}/callback`;
  onTestFinished(() => void listener.close().closeAllConnections());
  login.clientId = known ?? (await register(url, { client_name: "Claude Code" })).client_id;
  const { address, verifier } = authorizationRequest(url, login.clientId, { redirect_uri });
  return Object.assign(login, { address: address.href });
}

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function newTab(url: string) {
    const page = await browser.newPage();
    const violations: string[] = [];
    page.on("console", (said) => /Content Security Policy/.test(said.text()) && violations.push(said.text()));
    onTestFinished(async () => {
      await page.close();
      expect(violations).toEqual([]);
    });
    const button = (name: string) => page.getByRole("button", { name, exact: true });
    return {
      page,
      button,
      open: (path = CLIENTS) => page.goto(new URL(path, url).href),
      text: (selector = "main") => page.locator(selector).innerText(),
      picked: () => page.getByRole("radio", { checked: true }).inputValue(),
      atHost: () => page.getByText("Back at the host").waitFor(),
      /** Two clicks, with the second made once `between` holds and while the browser still shows the page. */
      async clickTwice(name: string, between: () => unknown) {
        const { x, y } = (await button(name).boundingBox())!;
        await page.mouse.click(x + 10, y + 10);
        await expect.poll(between, { timeout: 20_000 }).toBeTruthy();
        await page.mouse.click(x + 10, y + 10);
      },
      /** The server gets the next request for `address` and acts on it, but its reply never reaches the browser. */
      async loseReplyTo(address: string) {
        const lost = { yet: false };
        const swallow = async (route: any) => {
          await route.fetch();
          lost.yet = true;
        };
        await page.route(address, swallow, { times: 1 });
        return () => lost.yet;
      },
    };
  }

  async function start() {
    const simulator = await simulate();
    const server = await serveReplicas(simulator, IN_BROWSER, serve, 1);
    const tab = await newTab(server.url);
    await tab.open();
    await signInOn(tab.page, simulator.accounts.admin);
    const restart = async (changes = {}) =>
      server.proxy.ports.splice(0, 1, (await serve(simulator, { ...server.env, ...changes })).port);
    const client = (clientName: string, level = "fabricViewer", clientId?: string) =>
      server.signIn("admin", { clientName, level, clientId });
    const statuses = (...clients: { token: string }[]) =>
      Promise.all(clients.map(({ token }) => statusFor(server.url, token)));
    return { simulator, ...server, ...tab, restart, client, statuses };
  }

  test("Back after Approve or Refuse says what was answered, and how it stands now", async () => {
    const { url, page, button, text, atHost, open, statuses } = await start();
    const login = await startLogin(url);
    await page.goto(login.address);
    await pictureOf(page, "approval");
    const address = page.url();
    await page.getByRole("radio", { name: "fabricOperator" }).check();
    await button("Approve").click();
    await atHost();
    await page.goBack();
    expect(await text()).toMatch(/^You approved this client\s+Claude Code has access as fabricOperator/);
    await pictureOf(page, "approved");
    expect(await statuses(login)).toEqual([200]);
    await open();
    await button("Revoke Claude Code").click();
    await page.getByRole("status").waitFor();
    await page.goto(address);
    expect(await text()).toContain("Claude Code no longer has the access");

    await page.goto((await startLogin(url)).address);
    await button("Refuse").click();
    await atHost();
    await page.goBack();
    expect(await text()).toMatch(/^You refused this client\s+Claude Code was given nothing/);
  });

  test("a second click on Approve, after the host has its code, says that it has access", async () => {
    const { url, page, clickTwice, statuses } = await start();
    const login = Object.assign(await startLogin(url), { answers: false });
    await page.goto(login.address);
    await clickTwice("Approve", () => login.token);
    await page.getByText("has access as fabricViewer").waitFor();
    expect([login.callbacks.length, await statuses(login)]).toEqual([1, [200]]);
  });

  test("a renewal keeps its level, unless it was revoked", async () => {
    const { url, page, button, text, picked, atHost, open, client, statuses } = await start();
    const first = await client("Claude Code", "fabricManager");
    const login = await startLogin(url, first.clientId);
    await page.goto(login.address);
    expect(await picked()).toBe("fabricManager");
    expect(await text()).toMatch(/^Renew.*fabricManager Has this now.*replaces the one it has/s);
    await pictureOf(page, "renewal");
    await page.getByRole("radio", { checked: true }).press("Enter");
    await atHost();
    expect(await statuses(login)).toEqual([200]);
    await open();
    expect(await page.locator(".client").first().innerText()).toMatch(/Granted.*fabricManager/s);

    await button("Revoke Claude Code").click();
    await page.getByRole("status").waitFor();
    await page.goto(login.address);
    expect(await picked()).toBe("fabricViewer");
  });

  test("a client whose grant has run out is offered the level that it had", async () => {
    const { url, page, simulator, text, picked, client } = await start();
    const { clientId } = await client("Claude Code", "fabricOperator");
    skipAhead(31 * DAY);
    await page.goto((await startLogin(url, clientId)).address);
    await signInOn(page, simulator.accounts.admin);
    expect([await picked(), await text()]).toEqual(["fabricOperator", expect.stringContaining("Had this before")]);
  });

  test("a higher level that the client asks for is named, and not picked", async () => {
    const { url, page, text, picked } = await start();
    const { client_id } = await register(url);
    await page.goto(authorizationRequest(url, client_id, { scope: "fabricManager" }).address.href);
    expect(await text()).toMatch(/7 days.*This client asks for fabricManager/s);
    expect(await picked()).toBe("fabricViewer");
    await pictureOf(page, "step-up");
  });

  test("earlier grants under the same name are shown, and only those that are ticked end", async () => {
    const { url, page, button, text, picked, atHost, open, client, signIn, statuses } = await start();
    const earlier = [await client("Claude Code", "fabricManager"), await client("claude code")];
    const others = [await client("Codex", "fabricManager"), await signIn("operator", { clientName: "Claude Code" })];
    const { change_id } = await (await connectWithToken(url, earlier[0]!.token)).change(NETWORK);
    const answer = async (name: string, tick?: string, picture?: string) => {
      await page.goto((await startLogin(url)).address);
      expect([await picked(), await page.getByRole("checkbox", { checked: true }).count()]).toEqual([
        "fabricViewer",
        0,
      ]);
      if (tick) await page.getByRole("checkbox", { name: tick }).check();
      if (picture) await pictureOf(page, picture);
      const shown = await text("#earlier");
      await button(name).click();
      await atHost();
      return shown.match(/Revoke (all \d|\w+)/g);
    };
    expect(await answer("Refuse", "Revoke fabricManager", "earlier")).toEqual([
      "Revoke fabricManager",
      "Revoke fabricViewer",
    ]);
    await answer("Approve");
    expect(await statuses(...earlier)).toEqual([200, 200]);
    await answer("Approve", "Revoke fabricManager");
    expect(await statuses(...earlier)).toEqual([401, 200]);
    await client("Claude Code");
    expect(await answer("Approve", "Revoke all 4", "many-earlier")).toEqual(["Revoke all 4"]);
    expect(await statuses(...earlier, ...others)).toEqual([401, 401, 200, 200]);
    await open();
    expect(await page.getByText("Granted", { exact: true }).count()).toBe(2);
    await open(`/account/changes/${change_id}`);
    expect(await text("#outcome")).toContain("This was withdrawn");
  });

  test("a double click on Revoke names the client, and no link can make that notice", async () => {
    const { url, page, button, open, client, statuses, clickTwice, loseReplyTo } = await start();
    const clients = [await client("Old laptop"), await client("Gemini CLI"), await client("Codex", "fabricOperator")];
    await client("OpenCode", "fabricManager");
    await statuses(...clients);
    await open();
    await clickTwice("Revoke Old laptop", await loseReplyTo(new URL(CLIENTS, url).href));
    expect(await page.getByRole("status").innerText()).toBe("Old laptop was revoked.");
    expect(page.url()).toBe(new URL(CLIENTS, url).href);
    await pictureOf(page, "consents");
    await open(`${CLIENTS}?revoked=1`);
    expect(await page.getByRole("status").count()).toBe(0);

    await button("Revoke selected").click();
    await page.getByText("Nothing was revoked").waitFor();
    for (const name of ["Codex", "Gemini CLI"]) await page.getByRole("checkbox", { name }).press("Space");
    await page.keyboard.press("Enter");
    await page.getByText("Codex and Gemini CLI were revoked.").waitFor();
    expect(await statuses(...clients)).toEqual([401, 401, 401]);
  });

  test("a button that is pressed after the sign-in has expired says so, and can be finished", async () => {
    const { url, env, page, simulator, button, open, client, statuses, atHost } = await start();
    const old = await client("Old laptop", "fabricManager");
    const { review_url } = await (await connectWithToken(url, old.token)).change(NETWORK);
    const db = await databaseOf(env);
    const [{ expires }] = (await page.context().cookies()) as any;
    expect(expires * 1000).toBeGreaterThan(Date.now() + 31 * DAY);
    const pressLate = async (name: string) => {
      await db.updateTable("sign_ins").set({ expires_at: Date.now() }).execute();
      await button(name).click();
      expect(await page.getByRole("alert").innerText()).toMatch(/sign-in had ended.*not done\. Sign in/);
      await pictureOf(page, "signed-out");
      await signInOn(page, simulator.accounts.admin);
      return page.getByRole("alert").innerText();
    };

    await page.goto(review_url);
    expect(await pressLate("Approve and send")).toContain("Press it again");
    await pictureOf(page, "review-late");
    expect(simulator.writes()).toEqual([]);
    await page.goto((await startLogin(url)).address);
    expect(await pressLate("Approve")).toContain("Press it again");
    await button("Approve").click();
    await atHost();

    await open();
    expect(await pressLate("Revoke Old laptop")).toContain("Old laptop is not revoked yet");
    await pictureOf(page, "revoke-late");
    expect(await statuses(old)).toEqual([200]);
    await button("Revoke now").click();
    await page.getByText("Old laptop was revoked.").waitFor();
    expect(await statuses(old)).toEqual([401]);
  });

  // The reply is held back for good and the server would wait a minute for it, so a page that waited would time out.
  test.each(["Equinix", "the company's provider"])(
    "revoking goes on while %s hangs, and approving says why not",
    async (who) => {
      const { url, simulator, provider } = await serveCompany();
      const { page, button, open, atHost } = await newTab(url);
      page.setDefaultTimeout(15_000);
      await open();
      if (who === "Equinix") await signInOn(page, simulator.accounts.admin);
      else await page.getByRole("link", { name: "Use your company account" }).click();
      await page.getByText("No client has access").waitFor();
      await pictureOf(page, "no-clients");
      const login = await startLogin(url);
      await page.goto(login.address);
      await button("Approve").click();
      await atHost();
      let asked = 0;
      const hang = () => {
        asked++;
        return new Promise(() => {});
      };
      if (who === "Equinix") simulator.inject({ operation: "token", hang: true, match: () => !!hang() });
      else provider.before = hang;
      skipAhead(DAY);

      const another = await startLogin(url);
      await page.goto(another.address);
      await button("Approve").click();
      await page.getByText("could not check that you still have access").waitFor();
      await page.getByRole("link", { name: "Try again" }).click();
      await button("Approve").waitFor();
      expect(another.callbacks).toEqual([]);
      await open("/account/changes");
      await open();
      await button("Revoke Claude Code").click();
      await page.getByText("Claude Code was revoked.").waitFor();
      expect([await statusFor(url, login.token), asked]).toEqual([401, 1]);
    },
  );

  test("both pages show the level that the server allows, and a credential that it cannot read", async () => {
    const { url, page, simulator, button, text, picked, open, client, restart } = await start();
    const { clientId } = await client("Claude Code", "fabricManager");
    await restart({ EQUINIX_MCP_LEVEL: "fabricOperator" });
    await open();
    expect(await text(".client")).toMatch(/Granted.*\nfabricOperator\n.*caps it: you approved fabricManager/s);
    await pictureOf(page, "capped");
    await page.goto((await startLogin(url, clientId)).address);
    expect([await picked(), await text()]).toEqual(["fabricOperator", expect.stringContaining("no longer offers")]);
    await page.goto((await startLogin(url)).address);
    expect(await text("#earlier")).toContain("Revoke fabricOperator");

    await restart({ EQUINIX_MCP_SECRET: "another secret, also 32 or more characters" });
    await open();
    await signInOn(page, simulator.accounts.admin);
    expect(await text(".client")).toMatch(/Not working.*cannot read this credential/s);
    expect(await text()).not.toContain("Granted");
    await pictureOf(page, "unusable");
    await button("Revoke Claude Code").click();
    await page.getByText("Claude Code was revoked.").waitFor();
  });
});

describe.for(STORES)("one request takes one answer, on $store", ({ store, skip }) => {
  const APPROVE = { decision: "approve", level: "fabricViewer" };
  async function start() {
    const simulator = await simulate();
    const { url } = await serveReplicas(simulator, await storeEnvironment(store), serve);
    const visitor = new Visitor(url);
    const page = await visitor.open(authorizationRequest(url, await publishClient()).address, simulator.accounts.admin);
    const granted = async () => (await visitor.visit(CLIENTS)).text.match(/>Granted</g)?.length ?? 0;
    return { url, simulator, visitor, page, granted };
  }

  test.skipIf(skip)("clicks at the same moment make one grant, and each leads to the client", async () => {
    const { visitor, page, granted } = await start();
    const clicks = await Promise.all([1, 2, 3].map(() => visitor.submit(page, APPROVE)));
    expect(clicks.map(({ leftFor }) => leftFor?.searchParams.has("code"))).toEqual([true, true, true]);
    expect(await granted()).toBe(1);
  });

  test.skipIf(skip)("a later, different answer is shown the first, and another browser is shown nothing", async () => {
    const { url, simulator, visitor, page, granted } = await start();
    await visitor.submit(page, APPROVE);
    expect((await visitor.submit(page, { decision: "refuse" })).text).toMatch(/You approved.*Return to the client/s);
    for (const address of [page.url, `${page.url}/return`]) {
      const elsewhere = await new Visitor(url).open(address, simulator.accounts.admin);
      expect([elsewhere.status, elsewhere.leftFor]).toEqual([400, undefined]);
    }
    expect(await granted()).toBe(1);
  });
});
