import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/open.ts";
import { EXAMPLE, exampleWith, NETWORK } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, simulate } from "../support/harness.ts";
import { brokerOn } from "../support/stored-broker.ts";

async function setup(options?) {
  const [simulator, database] = [await simulate(), await openDatabase("memory")];
  onTestFinished(() => database.close());
  return { simulator, database, db: database.db, ...(await brokerOn(simulator, database, options)) };
}

test.each([
  [
    "its content is changed",
    (row) => ({ sealed: `${row.sealed.slice(0, 60)}${row.sealed[60] === "A" ? "B" : "A"}${row.sealed.slice(61)}` }),
  ],
  ["another proposal's content is put in its place", (_, other) => ({ sealed: other.sealed })],
  ["its life is extended", (row) => ({ expires_at: row.expires_at + 3_600_000 })],
])("a proposal executes nothing once %s", async (_, alter) => {
  const { simulator, db, propose, confirm, forms } = await setup();
  const [proposal, other] = [await propose(EXAMPLE), await propose(NETWORK)];
  const rowOf = ({ change_id }) =>
    db.selectFrom("proposals").selectAll().where("change_id", "=", change_id).executeTakeFirstOrThrow();
  await db
    .updateTable("proposals")
    .set(alter(await rowOf(proposal), await rowOf(other)))
    .where("change_id", "=", proposal.change_id)
    .execute();

  expect(await confirm(proposal)).toMatchObject({
    error: "proposal_altered",
    executed: false,
    token_state: "consumed",
    confirm_checks: { spec_matches_binding: false },
  });
  expect([forms, simulator.writes()]).toEqual([[], []]);
});

test("a proposal belongs to one grant, and the journal to the person", async () => {
  const mine = await setup();
  const otherGrant = await brokerOn(mine.simulator, mine.database, { grantId: "another" });
  const otherPerson = await brokerOn(mine.simulator, mine.database, { grantId: "theirs", account: "operator" });
  const proposal = await mine.propose(NETWORK);
  expect((await otherGrant.confirm(proposal)).error).toBe("unknown_token");
  expect((await otherGrant.call("fabric_get_change")).changes).toEqual([]);

  expect((await mine.confirm(proposal)).executed).toBe(true);
  expect((await otherGrant.getChange(proposal)).state).toBe("executed");
  expect((await otherPerson.refused("fabric_get_change", { change_id: proposal.change_id })).error).toBe("not_found");
});

test("a grant that ends while the form is open executes nothing", async () => {
  let granted = true;
  const onForm = () => {
    granted = false;
    return ACCEPT;
  };
  const { simulator, change } = await setup({ granted: () => granted, onForm });
  expect(await change()).toMatchObject({ error: "grant_ended", executed: false });
  expect(simulator.writes()).toEqual([]);
});

test.each([
  [{ EQUINIX_MCP_MAX_MONTHLY_COST: "1 USD" }, "refused_by_guard_rail"],
  [{ EQUINIX_MCP_MAX_TERM_MONTHS: "1" }, "refused_by_guard_rail"],
  [{ EQUINIX_MCP_PROJECTS: "123" }, "refused_by_guard_rail"],
  [{ EQUINIX_MCP_LEVEL: "fabricOperator" }, "refused_by_level"],
])("limits are checked again at confirm: %o", async (env, error) => {
  const lax = await setup();
  const strict = await brokerOn(lax.simulator, lax.database, { env });
  expect(await strict.confirm(await lax.propose(exampleWith({ term_months: 12 })))).toMatchObject({
    error,
    executed: false,
  });
  expect(lax.simulator.writes()).toEqual([]);
});

test("nothing is sent if the journal cannot be written", async () => {
  const { simulator, db, change } = await setup();
  await sql`create trigger disk_full before insert on journal begin select raise(abort, 'disk full'); end`.execute(db);
  expect(await change()).toMatchObject({ error: "journal_unavailable", executed: false, changed: false });
  expect(simulator.writes()).toEqual([]);
});

test("an outcome that cannot be journalled is still reported, and is found again later", async () => {
  const { simulator, db, change, getChange } = await setup();
  await sql`create trigger disk_full before update on journal begin select raise(abort, 'disk full'); end`.execute(db);
  const result = await change(NETWORK);
  expect(result.executed).toBe(true);
  await sql`drop trigger disk_full`.execute(db);
  expect((await getChange(result)).state).toBe("sending");
  skipAhead(61_000);
  expect(await getChange(result)).toMatchObject({ state: "executed", result: { uuid: result.result.uuid } });
  expect(simulator.writes()).toHaveLength(1);
});

test("the store holds no token and no secret, and old proposals are swept", async () => {
  const { simulator, db, propose, confirm, services } = await setup();
  const z_side = {
    service_profile_uuid: simulator.ids.profiles.aws,
    metro_code: "DC",
    seller_region: "us-east-1",
    authentication_key: "210987654321",
  };
  const proposal = await propose(exampleWith({ z_side }));
  expect((await confirm(proposal)).executed).toBe(true);
  const stored = JSON.stringify([
    await db.selectFrom("proposals").selectAll().execute(),
    await db.selectFrom("journal").selectAll().execute(),
  ]);
  expect(stored).toContain("dc-port-to-aws");
  for (const secret of ["210987654321", proposal.confirm_token, proposal.request_sha256])
    expect(stored).not.toContain(secret);

  skipAhead(25 * 3_600_000);
  await services.sweep();
  expect(await db.selectFrom("proposals").selectAll().execute()).toEqual([]);
  expect(await db.selectFrom("journal").selectAll().execute()).toHaveLength(1);
});

test("a caller has at most 100 proposals waiting", async () => {
  const { propose, confirm, attempt } = await setup();
  const results = await Promise.all(Array.from({ length: 103 }, () => attempt("fabric_propose_change", NETWORK)));
  expect(results.filter((result) => result.isError).map((result) => result.error)).toEqual(
    Array(3).fill("too_many_proposals"),
  );
  await confirm(results.find((result) => !result.isError));
  expect((await propose(NETWORK)).phase).toBe("dry_run");
});

test("a change that was sent is not reported as unsent once the operator has changed the endpoint", async () => {
  const before = await setup();
  const proposal = await before.propose(NETWORK);
  expect((await before.confirm(proposal)).executed).toBe(true);
  skipAhead(180_000);

  const after = await brokerOn(await simulate(), before.database);
  expect(await after.getChange(proposal)).toMatchObject({ state: "executed", executed: true });
  expect(await after.confirm(proposal)).toMatchObject({ error: "token_already_used", executed: true, changed: false });
});
