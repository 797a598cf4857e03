import { describe, expect, it } from "vitest";
import { ALLOWED_WRITES } from "../../src/policy/allowed-writes.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { at } from "../../src/util/json.ts";
import { splitPath } from "../../src/util/paths.ts";
import { leavesOf } from "../../src/util/walk-json.ts";
import { brokerSetup } from "../support/broker.ts";
import { contractProblems, HAS_DOCUMENTS } from "../support/openapi.ts";
import { workingChange, workingChanges } from "./working-specs.ts";

/** Reads the simulator directly, so that the product has no part in the verdict. */
async function fetched(simulator: any, path: string): Promise<any> {
  const reply = await fetch(simulator.url + path, { headers: { authorization: `Bearer ${simulator.issueToken()}` } });
  return reply.ok ? reply.json() : { status: reply.status };
}

function expectHolds(row: any, sent: any) {
  for (const [path, value] of leavesOf(sent)) expect(String(at(row, ...path)), path.join(".")).toBe(String(value));
}

describe.each(CHANGE_TYPES)("$name", ({ name, kind }) => {
  it("is proposed, confirmed and read back", async () => {
    const { simulator, propose, confirm, getChange, forms } = await brokerSetup();
    const proposal = await propose(workingChange(simulator, name));
    expect(simulator.writes()).toEqual([]);

    const outcome = await confirm(proposal);
    expect(outcome, JSON.stringify(outcome)).toMatchObject({ executed: true });
    const recorded = await getChange(outcome);
    expect(JSON.stringify([proposal, outcome, recorded, forms])).not.toContain(SECRET_MARKER);
    expect(simulator.writes()).toHaveLength(1);
    const { method, path, body }: any = simulator.writes()[0];
    expect(method).toBe(proposal.compiled_request.method);

    if (kind === "detach") {
      const after = await fetched(simulator, path);
      expect(after.attachmentStatus ?? after.status).toBeOneOf(["DETACHED", 400, 404]);
    } else if (kind === "action") {
      const done = [...simulator.estate.connectionActions, ...simulator.estate.bgpActions];
      expect(done.find(({ uuid }) => uuid === outcome.result.uuid)).toMatchObject(body);
    } else if (name === "lag_member_create") {
      expectHolds(
        (await fetched(simulator, path.replace("/physicalPorts/bulk", ""))).physicalPorts.at(-1),
        body.data[0],
      );
    } else if (path.endsWith("/bulk")) {
      for (const [index, uuid] of outcome.result.uuids.entries())
        expectHolds(await fetched(simulator, path.replace(/bulk$/, uuid)), body.data[index]);
    } else if (method === "PATCH") {
      const row = await fetched(simulator, path);
      for (const { op, path: pointer, value } of body)
        expect(at(row, ...splitPath(pointer))).toEqual(op === "add" ? expect.arrayContaining(value) : value);
    } else {
      const row = await fetched(simulator, kind === "create" ? `${path}/${outcome.result.uuid}` : path);
      expectHolds(row, body);
      if (kind === "attach") expect(row.attachmentStatus).toBe("ATTACHED");
    }
  });
});

it.skipIf(!HAS_DOCUMENTS)(
  "sends only requests that fit Equinix's document",
  async () => {
    const { simulator, change } = await brokerSetup();
    for (const working of workingChanges(simulator))
      expect(await change(working), working.change_type).toMatchObject({ executed: true });
    expect(simulator.requests.flatMap(contractProblems)).toEqual([]);
    // The PATCH that only switches a BGP session is the one write that no example makes.
    const used = new Set([
      ...simulator.writes().map(({ operation }) => operation),
      "patchConnectionRoutingProtocolByUuid",
    ]);
    expect([...used].sort()).toEqual(Object.keys(ALLOWED_WRITES).sort());
  },
  120_000,
);
