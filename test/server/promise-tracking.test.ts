import { writeFileSync } from "node:fs";
import { join } from "node:path";
import requestContext from "oidc-provider/lib/helpers/als.js";
import { expect, test } from "vitest";
import { inProviderContext } from "../../src/auth/provider-context.ts";
import { scratchDir, simulate } from "../support/harness.ts";
import { spawnRemote } from "../support/remote.ts";

// Node gives the code after an `await` an id only while it tracks promises.
const PROBE = `process.on("SIGUSR2", async () => {
  const { executionAsyncId } = require("node:async_hooks");
  const before = executionAsyncId();
  await null;
  console.log("tracked:", ![0, before].includes(executionAsyncId()));
});`;

test.skipIf(process.platform === "win32")(
  "the built server does not go on tracking promises after a sign-in",
  async () => {
    const probe = join(scratchDir(), "probe.cjs");
    writeFileSync(probe, PROBE);
    const server = await spawnRemote(await simulate({ connections: 0 }), { NODE_OPTIONS: `--require "${probe}"` });
    await server.signIn();
    process.kill(server.pid, "SIGUSR2");
    await expect.poll(server.stdout).toContain("tracked:");
    expect(server.stdout()).toContain("tracked: false");
  },
);

test("a request keeps the provider's context while another ends", async () => {
  const seen: unknown[] = [];
  const request = (name: string, until: Promise<unknown>) =>
    inProviderContext(() =>
      requestContext.run(name, () => until.then(() => void seen.push(requestContext.getStore()))),
    );
  const first = request("first", Promise.resolve());
  await Promise.all([first, request("second", first)]);
  await request("third", Promise.resolve());
  expect(seen).toEqual(["first", "second", "third"]);
});
