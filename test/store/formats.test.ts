import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { CredentialVault } from "../../src/auth/credentials.ts";
import { Grants } from "../../src/auth/grants.ts";
import { Endpoint } from "../../src/fabric/client/account.ts";
import { KeptPrices } from "../../src/pricing/kept-prices.ts";
import { routerProduct } from "../../src/resources/routers/price.ts";
import { openDatabase } from "../../src/store/open.ts";
import { Sealer } from "../../src/store/sealer.ts";
import { sqliteDriver } from "../../src/store/sqlite-driver.ts";
import { StoredExports } from "../../src/store/stored-exports.ts";
import { runCli } from "../support/cli.ts";
import { skipAhead } from "../support/clock.ts";
import { scratchDir } from "../support/harness.ts";

// How things stood when each file was written. Nothing here connects to these addresses.
const SIGN_IN = {
  writtenAt: 1798875608649,
  secret: "the secret of the stored formats, for tests",
  endpoint: "http://127.0.0.1:41555",
  resource: "http://127.0.0.1:32949/fabric",
  token: "kH2BOT9u-dtl0liDDN3sqyNnAkKMqTzl0ZAVzM4wuP7",
};
const FORMATS = [
  { ...SIGN_IN, file: "format-2.sql", monthlyPrices: [] },
  { ...SIGN_IN, file: "format-3.sql", monthlyPrices: [1100] },
  { ...SIGN_IN, file: "format-5.sql", monthlyPrices: [1100] },
  { ...SIGN_IN, file: "format-6.sql", monthlyPrices: [1100] },
];
const PRICES = { readAt: 1798892474783, owner: { person: "admin@example.com", endpoint: "http://127.0.0.1:44879" } };

test.each(FORMATS)(
  "$file opens whole: its journal, its client, a grant with its sealed credential, and its prices",
  async (format) => {
    const directory = scratchDir();
    const file = join(directory, "data.sqlite");
    new (await sqliteDriver())(file).exec(readFileSync(new URL(format.file, import.meta.url), "utf8"));

    const { stdout } = await runCli(["journal", "--json"], { EQUINIX_MCP_DATA_DIR: directory });
    const entries = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(
      entries.map((entry) => [entry.change_type, entry.state, entry.request?.body.name ?? entry.steps.length]),
    ).toEqual([
      ["connection_create", "rejected", "lan-port"],
      ["network_create", "executed", "shared-lan"],
      ["plan", "stopped", 4],
      ["network_create", "executed", "test-lan"],
    ]);

    skipAhead(format.writtenAt - Date.now());
    const database = await openDatabase({ file });
    onTestFinished(() => database.close());
    const vault = new CredentialVault(database, new Sealer(format.secret), new Endpoint(format.endpoint, 1000), 1);
    const caller = await new Grants(database.db, vault, () => true).authenticate(format.token, format.resource);
    expect(caller?.grant).toMatchObject({ person: "admin@example.com", level: "fabricManager" });
    const records = await database.db.selectFrom("oauth_records").select("payload").execute();
    expect(records.filter(({ payload }) => payload.includes(caller!.grant.client_id))).toHaveLength(1);

    skipAhead(PRICES.readAt - Date.now());
    const warn = vi.fn();
    const router = routerProduct({ metro: "DC", packageCode: "STANDARD" });
    const kept = await new KeptPrices(database.db, PRICES.owner, { warn } as any).recall([router]);
    expect(kept.map(({ price }: any) => price.monthly_recurring)).toEqual(format.monthlyPrices);
    expect(warn).not.toHaveBeenCalled();
  },
);

test("the export in format-6.sql still opens", async () => {
  const file = join(scratchDir(), "data.sqlite");
  new (await sqliteDriver())(file).exec(readFileSync(new URL("format-6.sql", import.meta.url), "utf8"));
  skipAhead(SIGN_IN.writtenAt - Date.now());
  const database = await openDatabase({ file });
  onTestFinished(() => database.close());
  const { export_id } = await database.db.selectFrom("exports").selectAll().executeTakeFirstOrThrow();
  const stored = await new StoredExports(database, new Sealer(SIGN_IN.secret)).open("admin@example.com", export_id);
  expect(await text(stored!.parts)).toBe("name,metro\r\nZürich,ZH\r\n");
});
