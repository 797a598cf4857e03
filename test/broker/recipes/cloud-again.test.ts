import { expect, test } from "vitest";
import { ended } from "../plan/plans.ts";
import { cloudSetup, connectTo, GOOGLE_ADDRESSES, KEYS, PORTS, ROUTERS } from "./clouds.ts";

const OTHER_KEYS = {
  AWS: "999988887777",
  Azure: "99999999-1111-4222-8333-444455556666",
  Google: KEYS.Google.map((key) => `9${key.slice(1)}`),
  Oracle: KEYS.Oracle.map((key) => `${key}other`),
};
const askedForName = (words: string) => ({
  error: "needs_answers",
  questions: expect.arrayContaining([{ field: "name", question: expect.stringContaining(words) }]),
});

test.each(Object.entries(OTHER_KEYS))("another %s key is another job", async (provider, provider_key) => {
  const { run, refuses } = await cloudSetup();
  await run(connectTo(provider, PORTS));
  const asked = await refuses(connectTo(provider, PORTS, { provider_key }));
  expect(asked).toMatchObject(askedForName("another key"));
  const same = await refuses(connectTo(provider, PORTS));
  expect([same.error, same.left_out[0].reason]).toEqual(["no_change", "It exists already, with this key."]);
  for (const key of [provider_key, KEYS[provider]].flat()) expect(JSON.stringify([asked, same])).not.toContain(key);
});

test("a second leg is not ordered for another account than the first leg's", async () => {
  const { run, refuses } = await cloudSetup();
  await run(connectTo("AWS", ["dc-port-1"], { redundant: false }));
  expect(await refuses(connectTo("AWS", PORTS, { provider_key: OTHER_KEYS.AWS }))).toMatchObject(
    askedForName("another key"),
  );
});

test.each([undefined, "************"])("a key that Fabric shows as %s is not said to match", async (shown) => {
  const { run, refuses, legs, simulator } = await cloudSetup();
  await run(connectTo("AWS", PORTS));
  for (const { uuid } of legs("aws-dc-200"))
    simulator.estate.update("connections", uuid, (row: any) => {
      row.zSide.accessPoint.authenticationKey = shown;
    });
  const { left_out } = await refuses(connectTo("AWS", PORTS, { provider_key: OTHER_KEYS.AWS }));
  expect(left_out[0].reason).toContain("may lead to another account");
});

test("the same AWS account under another name is ordered, and told of its twin", async () => {
  const { run, propose } = await cloudSetup();
  await run(connectTo("AWS", PORTS));
  const first = async (more: object) => (await propose(connectTo("AWS", ROUTERS, more))).decisions[0];
  expect(await first({ name: "again" })).toEqual({
    choice: 'A new order, beside "aws-dc-200-pri", "aws-dc-200-sec"',
    reason: expect.stringContaining("this same key"),
  });
  expect((await first({ name: "other", provider_key: OTHER_KEYS.AWS })).choice).not.toContain("beside");
});

test.each(["Azure", "Google", "Oracle"])("a %s circuit that is connected is not ordered twice", async (provider) => {
  const { run, refuses } = await cloudSetup();
  await run(connectTo(provider, PORTS, { name: "erp" }));
  expect(await refuses(connectTo(provider, PORTS, { bandwidth_mbps: 500 }))).toMatchObject({
    error: "check_failed",
    message: expect.stringContaining('"erp-pri"'),
    next_step: expect.stringContaining('name "erp"'),
  });
});

test("a secondary whose primary is gone, or a pair in another metro, is not taken for this job", async () => {
  const { run, refuses, legs, simulator } = await cloudSetup();
  await run(connectTo("AWS", PORTS));
  expect(await refuses(connectTo("AWS", PORTS, { provider_metro: "NY" }))).toMatchObject(askedForName("metro"));
  simulator.estate.update("connections", legs("aws-dc-200")[0].uuid, { operation: { equinixStatus: "REJECTED" } });
  expect(await refuses(connectTo("AWS", PORTS))).toMatchObject(askedForName('"aws-dc-200-sec"'));
});

test("settings that the legs do not have are not passed over in silence", async () => {
  const { run, refuses } = await cloudSetup();
  await run(connectTo("AWS", ROUTERS));
  const reasons = async (more: object) => JSON.stringify((await refuses(connectTo("AWS", ROUTERS, more))).left_out);
  expect(await reasons({ peer_asn: 65_001, bfd: true })).not.toContain("_update");
  expect(await reasons({ peer_asn: 64_999, bfd: false })).toMatch(/peer_asn, bfd.*routing_protocol_update/);
  expect(await reasons({ term_months: 24 })).toMatch(/term_months.*connection_update/);
});

test("after a Google order, the proposal and the status each give the whole next proposal", async () => {
  const cloud = await cloudSetup();
  const proposal = await cloud.propose(connectTo("Google", "DC"));
  await ended(cloud, await cloud.confirm(proposal));
  const { remaining_work } = await cloud.getChange(proposal);
  expect(remaining_work).toEqual(proposal.remaining_work);
  expect(remaining_work[1]).toMatch(/equinix_ipv4 is its customerRouterIpAddress.*peer_ip its cloudRouterIpAddress/);
  const spec = JSON.parse(/\{.*?\}/.exec(remaining_work[1])![0]);
  await cloud.run({ change_type: "cloud_connect", spec: { ...spec, addresses: GOOGLE_ADDRESSES } });
  expect([cloud.orders().length, cloud.protocols("BGP").length]).toEqual([2, 2]);
});

test("each toolset's propose tool names the recipes that it allows, and mutate's schema takes cloud_connect", async () => {
  const toolOf = async (EQUINIX_MCP_TOOLSETS: string) => {
    const cloud = await cloudSetup({ env: { EQUINIX_MCP_TOOLSETS } });
    const { tools } = await cloud.client.listTools();
    return { ...cloud, tool: tools.find(({ name }) => name === "fabric_propose_change") as any };
  };
  expect((await toolOf("operate")).tool.description).not.toContain("cloud_connect");
  const { tool, run } = await toolOf("mutate");
  const { change_type, spec } = tool.inputSchema.properties;
  expect([change_type.enum.at(-1), spec.additionalProperties]).toEqual(["cloud_connect", true]);
  expect(Buffer.byteLength(JSON.stringify(tool.inputSchema))).toBeLessThan(5000);
  expect(tool.description).toContain("cloud_connect: provider* bandwidth_mbps* from* provider_key");
  expect((await run(connectTo("AWS", PORTS))).state).toBe("executed");
});
