import { expect, test } from "vitest";
import { exampleWith } from "../../support/broker.ts";
import { onRamp } from "../plan/plans.ts";
import { cloudSetup, connectTo, KEYS, ROUTERS } from "./clouds.ts";

const accept = (uuid: string, more = {}) => ({
  change_type: "connection_action",
  spec: { uuid, type: "CONNECTION_CREATION_ACCEPTANCE", ...more },
});

test("a BGP step with an ASN that its cloud does not use is warned of, on a planned link too", async () => {
  const { simulator, propose, run, legs, findings, forms } = await cloudSetup();
  const plan = onRamp(simulator);
  plan.spec.steps.find(({ id }) => id === "two-bgp").spec.customer_asn = 65_010;
  const { steps } = await propose(plan);
  expect(steps.filter(({ warnings }) => warnings)).toMatchObject([
    { id: "two-bgp", warnings: [expect.stringContaining("Azure peers from AS 12076, not AS 65010")] },
  ]);
  expect((await run(plan)).state).toBe("executed");
  expect(forms[0].message).toContain("not AS 65010");
  for (const { uuid } of legs("azure-")) simulator.estate.finishAtProvider(uuid);
  expect(await findings("fabric_check_health", "azure-")).toMatchObject([{ kind: "bgp_down", name: "azure-two" }]);

  const { routerConnection: connection_uuid, bgpProtocol: uuid } = simulator.ids;
  const warningsFor = async (customer_asn: number) =>
    String(
      (await propose({ change_type: "routing_protocol_update", spec: { connection_uuid, uuid, customer_asn } }))
        .warnings,
    );
  expect(await warningsFor(12_076)).toContain("AWS peers from its gateway's private ASN");
  expect(await warningsFor(64_999)).not.toContain("AWS peers");
});

test("an AWS link that waits in our own console is our move, is billing, and is not ours to accept here", async () => {
  const { simulator, change, getChange, refuses, findings } = await cloudSetup();
  const z_side = {
    service_profile_uuid: simulator.ids.profiles.aws,
    metro_code: "DC",
    seller_region: "us-east-1",
    authentication_key: KEYS.AWS,
  };
  const made = await change(exampleWith({ z_side }));
  const { uuid } = made.result;
  const status = await getChange(made);
  expect(status.current.waiting).toMatchObject({ on: "us", billing: true });
  expect(status.next_step).toMatch(/your move.*AWS console.*billing/);
  const ours = { waiting_on: "us", billing: true, next_step: expect.stringContaining("AWS console") };
  expect(await findings("fabric_check_health", "dc-port-to-aws")).toMatchObject([{ kind: "waiting_on_us", ...ours }]);

  for (const type of ["CONNECTION_CREATION_ACCEPTANCE", "ACCEPT_HOSTED_CONNECTION"]) {
    expect(await refuses(accept(uuid, { type }))).toMatchObject({
      message: expect.stringContaining("own order"),
      next_step: ours.next_step,
    });
    const direct = await fetch(`${simulator.url}/fabric/v4/connections/${uuid}/actions`, {
      method: "POST",
      headers: { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" },
      body: JSON.stringify({ type }),
    });
    expect([direct.status, await direct.text()]).toEqual([400, expect.stringContaining("Only the seller")]);
  }
  simulator.estate.finishAtProvider(uuid);
  expect((await getChange(made)).current.waiting).toBeUndefined();
});

test("a plan that is held up by a link's acceptance says so while it waits, and then goes on", async () => {
  const cloud = await cloudSetup({}, { connections: 8, healthy: true, settleMs: 3_600_000 });
  const { simulator } = cloud;
  const proposal = await cloud.propose(connectTo("AWS", ROUTERS));
  const confirming = cloud.confirm(proposal);
  await expect.poll(() => cloud.legs("aws-dc-200").length).toBe(1);
  const [{ uuid }] = cloud.legs("aws-dc-200");
  const stage = (state: string, status: string) => ({
    state,
    operation: { equinixStatus: status, providerStatus: status },
    change: { status: "COMPLETED" },
  });
  simulator.estate.update("connections", uuid, stage("PENDING", "PENDING_APPROVAL"));
  await expect
    .poll(() => cloud.getChange(proposal))
    .toMatchObject({ state: "sending", waiting: [{ names: ["aws-dc-200-pri"], on: "us", billing: true }] });
  simulator.estate.update("connections", uuid, stage("ACTIVE", "PROVISIONED"));
  await expect.poll(() => cloud.legs("aws-dc-200").length, { timeout: 10_000 }).toBe(2);
  confirming.catch(() => {});
});

test("a partner's incoming order is found by health, and can be accepted onto a port", async () => {
  const { simulator, propose, confirm, findings, call } = await cloudSetup({}, {});
  const [first, ...others] = await findings("fabric_check_health", "acme-orders");
  expect([first, others.length]).toEqual([expect.objectContaining({ kind: "stuck", waiting_on: "us" }), 0]);
  expect(first.billing).toBeUndefined();
  const z_side = { port_uuid: simulator.ids.secondPort, link_protocol: { type: "dot1q", vlan_tag: 2 } };
  const proposal = await propose(accept(first.uuid, { z_side }));
  expect(proposal.warnings.join()).toContain("The side that ordered it pays");
  expect((await confirm(proposal)).state).toBe("executed");
  expect(await findings("fabric_check_health", "acme-orders")).toEqual([]);
  expect((await call("fabric_find_vlan", { ports: ["dc-port-2"] })).tag).toBe(3);
});
