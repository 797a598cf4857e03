import { existsSync } from "node:fs";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { brokerOptions, NETWORK, withBroker } from "../support/broker.ts";
import { BUNDLE, connectClient, environmentFor, simulate } from "../support/harness.ts";

// Every write to /dev/full fails, as one to a terminal does after SIGHUP.
test.skipIf(!existsSync("/dev/full"))("a log that cannot be written does not hide a write's outcome", async () => {
  const options = brokerOptions({ env: { EQUINIX_MCP_LOG_LEVEL: "info" } });
  const transport = new StdioClientTransport({
    command: "sh",
    args: ["-c", 'exec "$0" "$1" 2>/dev/full', process.execPath, BUNDLE],
    env: environmentFor(await simulate(), options),
  });
  const { change } = withBroker(await connectClient(transport, options));
  expect(await change(NETWORK)).toMatchObject({ executed: true });
});
