import { expect, onTestFinished, test } from "vitest";
import { Journal } from "../../src/broker/journal/journal.ts";
import { Lease } from "../../src/broker/lease.ts";
import { ProposalStore } from "../../src/broker/propose/proposal-store.ts";
import { openDatabase } from "../../src/store/open.ts";
import { Sealer } from "../../src/store/sealer.ts";

async function database() {
  const opened = await openDatabase("memory");
  onTestFinished(() => opened.close());
  return opened;
}

test.each([
  ["sending", "rejected", "rejected"],
  ["outcome_unknown", "executed", "executed"],
  ["stopped", "executed", "executed"],
  ["executed", "outcome_unknown", "executed"],
  ["executed", "rejected", "executed"],
  ["rejected", "executed", "rejected"],
])("an entry that is %s and is settled as %s reads as %s", async (state, settledAs, expected) => {
  const journal = new Journal(await database());
  const owner = { person: "p", endpoint: "e" };
  const entry: any = {
    ...owner,
    changeId: "c",
    changeType: "t",
    state,
    sentAt: 1,
    lease: Lease.lasting(600_000),
    record: {},
  };
  await journal.add(entry, "any");
  await journal.settle({ ...entry, state: settledAs, resourceId: null });
  expect((await journal.get(owner, "c"))?.state).toBe(expected);
});

test("a proposal is stored in the words of format 2, and a page's question takes no answer from a client", async () => {
  const opened = await database();
  const store = new ProposalStore(opened, new Sealer("a secret for tests"));
  const proposal: any = { changeId: "c", grantId: "g", person: "p", createdAt: 1, expiresAt: 2, content: {} };
  const approval: any = { answerBy: 3 };
  async function now() {
    const { state, onPage, lease } = (await store.byId("c", "p"))!;
    const row = await opened.db.selectFrom("proposals").select("state").executeTakeFirstOrThrow();
    return [row.state, state, onPage, lease.until];
  }
  await store.add(proposal, "token", 1);
  expect(await now()).toEqual(["proposed", "proposed", false, 2]);
  await store.move("c", { from: "proposed", to: "asked", onPage: true, approval });
  expect(await now()).toEqual(["waiting", "asked", true, 3]);
  expect(await store.move("c", { from: "asked", to: "sending", approval })).toBe(false);
  await store.move("c", { from: "asked", to: "sending", onPage: true, approval, lease: new Lease(4) });
  expect(await now()).toEqual(["sending", "sending", false, 4]);
  await store.move("c", { from: "sending", to: "not_executed", approval });
  expect(await now()).toEqual(["done", "not_executed", false, 0]);
});
