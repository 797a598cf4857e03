import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { register } from "../test/support/remote.ts";
import { INAPPLICABLE_CHECKS, INAPPLICABLE_SCENARIOS } from "./support/inapplicable.ts";
import { approveInBrowser, startRemote, withToken } from "./support/remote.ts";
import { newUser } from "./support/tools.ts";

const CALLBACK_PORT = "3000";
const excused = new Set([INAPPLICABLE_SCENARIOS, INAPPLICABLE_CHECKS].flatMap((table) => Object.values(table).flat()));

/** Judges the suite's result files, since its exit status cannot excuse a single check. Gives the scenarios that passed. */
function passedIn(folder: string): string[] {
  const results = readdirSync(folder)
    .map((name) => ({
      scenario: name.replace(/^(server|authorization)-|-\d{4}-\d\d-\d\dT.*$/g, ""),
      checks: JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")) as any[],
    }))
    .filter(({ scenario }) => !excused.has(scenario));
  const checks = results.flatMap(({ scenario, checks }) => checks.map((check) => ({ scenario, ...check })));
  const unmet = checks.filter(({ id, status }) => !excused.has(id) && status !== "SUCCESS" && status !== "INFO");
  expect(unmet.map(({ scenario, id, status, errorMessage }) => `${scenario} ${id} ${status}: ${errorMessage}`)).toEqual(
    [],
  );
  for (const { scenario, checks } of results)
    expect(
      checks.map(({ status }) => status),
      scenario,
    ).toContain("SUCCESS");
  console.log(
    `${results.length} scenarios, ${checks.filter(({ status }) => status === "SUCCESS").length} checks passed`,
  );
  return results.map(({ scenario }) => scenario);
}

test.each([
  ["2025-06-18", ["server-initialize", "ping"]],
  ["2025-11-25", ["server-initialize", "ping", "dns-rebinding-protection"]],
  ["2026-07-28", ["server-stateless", "caching", "http-header-validation", "dns-rebinding-protection"]],
])("the server conforms to %s", async (version, scenarios) => {
  const [url, user] = [await withToken(await startRemote()), newUser()];
  await user.run("conformance", [
    "server",
    "--url",
    url,
    "--suite",
    "all",
    "--spec-version",
    version,
    "-o",
    user.project,
  ]);
  expect(passedIn(user.project)).toEqual(expect.arrayContaining(["tools-list", "prompts-list", ...scenarios]));
});

test("the authorization server conforms", async () => {
  const [remote, user] = [await startRemote(), newUser()];
  const { client_id } = await register(remote.url, { redirect_uris: [`http://127.0.0.1:${CALLBACK_PORT}/callback`] });
  const target = ["--url", new URL(remote.url).origin, "--resource", remote.url, `--client-id=${client_id}`];
  const suite = user.start("conformance", ["authorization", ...target, "--port", CALLBACK_PORT, "-o", user.project]);
  await fetch(await approveInBrowser(remote, suite.output));
  expect(await suite.ended).toMatchObject({ status: 0 });
  expect(passedIn(user.project)).toHaveLength(2);
});
