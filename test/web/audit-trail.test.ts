import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sqliteDriver } from "../../src/store/sqlite-driver.ts";
import { BGP_KEY, onRamp, SERVICE_KEY } from "../broker/plan/plans.ts";
import { brokerSetup, NETWORK } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, EVERY_TOOLSET, scratchDir, simulate } from "../support/harness.ts";
import { databaseOf, STORES, serve, storeEnvironment, Visitor } from "../support/remote.ts";

const DAY_MS = 86_400_000;
const network = (name: string) => ({ ...NETWORK, spec: { ...NETWORK.spec, name } });
const textOf = (html: string) =>
  html
    .replace(/<[^>]*>/g, "")
    .replaceAll("&quot;", '"')
    .replaceAll("&#39;", "'");

/** Each row of a list, as its link's words, its address and its outcome. */
function rowsOn({ text }: { text: string }) {
  const rows = text.matchAll(/<td class="what"><a href="(.*?)">(.*?)<\/a>.*?<td class="state">(.*?)<\/td>/g);
  return [...rows].map(([, address, title, outcome]) => ({ address, title: textOf(title), outcome: textOf(outcome) }));
}

describe.for(STORES)("on $store", ({ store, skip }) => {
  async function start() {
    const simulator = await simulate();
    const server = await serve(simulator, { ...(await storeEnvironment(store)), EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET });
    const person = { answer: (): object => ACCEPT };
    const mcp = await server.connect("admin", { level: "fabricManager", era: "modern", onForm: () => person.answer() });
    const list = async (query = "") => rowsOn(await mcp.visitor.visit(`/account/changes${query}`));
    return { simulator, server, person, mcp, list };
  }

  test.skipIf(skip)("each answer to a form is kept, with no secret, after its proposal has gone", async () => {
    const { simulator, server, person, mcp, list } = await start();
    await mcp.change(network("yes"));
    simulator.inject({ operation: "createNetwork", dryRun: false, status: 400, body: [{ errorMessage: "No room" }] });
    expect((await mcp.change(network("refused"))).message).toContain("No room. Nothing changed.");
    person.answer = () => ({ action: "decline" });
    await mcp.change(onRamp(simulator));
    person.answer = () => ({ action: "cancel" });
    await mcp.change(network("dismissed"));
    const withoutForms = await server.connect("admin", { level: "fabricManager" });
    const unasked = await withoutForms.change(network("nobody-asked"));
    person.answer = () => {
      skipAhead(6 * 60_000);
      return ACCEPT;
    };
    await mcp.change(network("too-late"));

    skipAhead(2 * DAY_MS);
    await server.sweep();
    const db = await databaseOf(server.env);
    expect(await db.selectFrom("proposals").selectAll().execute()).toEqual([]);
    const outcomes = async () => (await list()).map(({ outcome }) => outcome);
    await expect
      .poll(outcomes, { timeout: 30_000 })
      .toEqual(["Expired", "Not answered", "Declined", "Rejected", "Done"]);
    const rows = await list();
    const declined = textOf((await mcp.visitor.visit(rows[2].address)).text);
    expect(declined).toMatch(
      /You declined it in your assistant.*Order 1000 Mbps connection "azure-one".*authenticationKey = /s,
    );
    const kept = JSON.stringify(await db.selectFrom("questions").selectAll().execute());
    expect(kept).toContain("azure-one");
    expect(kept).not.toMatch(new RegExp(`${SERVICE_KEY}|${BGP_KEY}|chg-`));
    expect((await mcp.visitor.visit(`/account/changes/${unasked.change_id}`)).status).toBe(404);

    const colleague = new Visitor(server.url);
    expect(rowsOn(await colleague.open("/account/changes", simulator.accounts.operator))).toEqual([]);
    expect((await colleague.visit(rows[2].address)).status).toBe(404);
  });

  test.skipIf(skip)("the list is filtered, searched and paged, and bad input changes nothing", async () => {
    const { person, mcp, list } = await start();
    await mcp.change(network("Kept_100%"));
    person.answer = () => ({ action: "decline" });
    for (let at = 0; at < 21; at++) await mcp.change(network(`no-${at}`));
    const titles = async (query: string) => (await list(query)).map(({ title }) => /"(.*)"/.exec(title)![1]);
    expect(await titles("")).toEqual(Array.from({ length: 20 }, (_, at) => `no-${20 - at}`));
    expect(await titles("?page=2")).toEqual(["no-0", "Kept_100%"]);
    expect(await titles("?outcome=declined&page=2")).toEqual(["no-0"]);
    expect(await titles("?outcome=sent")).toEqual(["Kept_100%"]);
    for (const query of ["kEPT", "%25", "_"]) expect(await titles(`?q=${query}`)).toEqual(["Kept_100%"]);
    expect(await titles("?outcome=nonsense&page=-1&q=%00")).toHaveLength(20);
    expect(textOf((await mcp.visitor.visit("/account/changes?page=9")).text)).toContain("No change matches");
    expect((await mcp.visitor.visit("/account/changes/%00")).status).toBe(404);
  });
});

test.each(["format-2.sql", "format-3.sql", "format-5.sql"])(
  "the changes in %s are listed, and have pages",
  async (dump) => {
    const simulator = await simulate();
    const directory = scratchDir();
    const stored = readFileSync(new URL(`../store/${dump}`, import.meta.url), "utf8");
    const file = new (await sqliteDriver())(join(directory, "data.sqlite"));
    file.exec(stored.replaceAll("http://127.0.0.1:41555", simulator.url));
    file.close();
    const EQUINIX_MCP_SECRET = "the secret of the stored formats, for tests";
    const { url } = await serve(simulator, { EQUINIX_MCP_DATA_DIR: directory, EQUINIX_MCP_SECRET });
    const visitor = new Visitor(url);
    const rows = rowsOn(await visitor.open("/account/changes", simulator.accounts.admin));
    expect(rows.map(({ title, outcome }) => [title, outcome])).toEqual([
      ...(dump === "format-5.sql" ? [['Order 500 Mbps "dc-port-to-aws"', "Declined"]] : []),
      ["Plan of 4 steps", "Stopped"],
      ['Create network "test-lan"', "Sent"],
    ]);
    const pages = await Promise.all(rows.map(async ({ address }) => textOf((await visitor.visit(address)).text)));
    expect(pages.at(-2)).toMatch(/stopped at step 2 of 4.*What this madeNetwork "shared-lan".*Resume plan change-/s);
    expect(pages.at(-1)).toMatch(/Fabric accepted this.*name = "test-lan"/s);
    if (pages.length > 2) expect(pages[0]).toMatch(/You declined this.*130 USD a month more.*500 Mbps, new/s);
  },
);

test("on stdio the answers outlive the server, and the journal command lists them", async () => {
  const env = { EQUINIX_MCP_DATA_DIR: scratchDir() };
  const answers = [{ action: "decline" }, ACCEPT];
  const { change, server } = await brokerSetup({ env, onForm: () => answers.shift() });
  await change(network("nope"));
  await change(network("yes"));
  await server.close();
  const { stdout } = await runCli(["journal", "--asked"], env);
  expect(stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^ASKED/),
    expect.stringMatching(/ sent +admin@example.com .*"yes"$/),
    expect.stringMatching(/ declined +admin@example.com .*"nope"$/),
  ]);
});
