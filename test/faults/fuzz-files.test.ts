import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/env-file.ts";
import { parseRateCard } from "../../src/pricing/rate-card.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { UsageError } from "../../src/util/failure.ts";
import { scratchDir } from "../support/harness.ts";
import { damagedText, runs } from "./damage.ts";

const ENV_FILE = `# Practice
EQUINIX_API_ENDPOINT=http://127.0.0.1:9
export EQUINIX_API_CLIENTID=practice
EQUINIX_API_CLIENTSECRET="${SECRET_MARKER}"
EQUINIX_MCP_TOOLSETS=default,mutate # and a comment
EQUINIX_MCP_MAX_MONTHLY_COST='2000 USD'
EQUINIX_MCP_PROJECTS=123456,654321
EQUINIX_MCP_PUBLIC_URL=https://mcp.example.com
EQUINIX_MCP_TRUSTED_PROXIES=192.0.2.0/24
EQUINIX_MCP_ELICIT_TIMEOUT_MS=60000
`;

const RATE_CARD = `currency: USD
connections:
  - &local { bandwidth_mbps: 100, monthly: 150.50, remote: false }
  - <<: *local
    bandwidth_mbps: 200
    one_off: 10
routers:
  - package: STANDARD
    monthly: 1200
`;

/** Each text is read, or refused with the error that the command line prints as a message. Both have to occur. */
function expectReadOrRefused(texts: fc.Arbitrary<string>, read: (text: string) => void) {
  const seen = new Set<string>();
  const property = fc.property(texts, (text) => {
    try {
      read(text);
      seen.add("read");
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      expect(error.message).toMatch(/line \d+|EQUINIX_/);
      seen.add("refused");
    }
  });
  fc.assert(property, runs(500));
  expect([...seen].sort()).toEqual(["read", "refused"]);
}

test("env files", () => {
  const path = join(scratchDir(), "settings.env");
  const pieces = ["\n", "\r", "=", '"', "'", " #", "#", "\ufeff", "\t", "$", "export ", ",", "://", "/"];
  expectReadOrRefused(damagedText(ENV_FILE, pieces), (text) => {
    writeFileSync(path, text);
    parseSettings(readEnvFile(path));
  });
});

test("rate cards", () => {
  const pieces = [
    "\n",
    "  ",
    "\t",
    ": ",
    "- ",
    "*local",
    "*other",
    "&local ",
    "<<: ",
    "!!binary ",
    "? ",
    "---\n",
    '"',
    "{",
  ];
  expectReadOrRefused(damagedText(RATE_CARD, pieces), (text) => {
    const { connections, routers, ports } = parseRateCard(text, "rates.yaml");
    for (const { monthly } of [...connections, ...routers, ...ports]) expect(monthly).toSatisfy(Number.isFinite);
  });
});
