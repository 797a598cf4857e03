import { expect, test } from "vitest";
import { changeSetup } from "../../resources/support.ts";

test("a value of the wrong kind in a hosted body is refused by name, and never dropped", async () => {
  const env = { EQUINIX_MCP_TOOLSETS: "service_tokens,mutate" };
  const { simulator, ids, refused } = await changeSetup({ env });
  const point = { type: "COLO", port: { uuid: ids.port } };
  const cases: [selectors: unknown, named: string][] = [
    [[{ ...point, linkProtocol: { type: "DOT1Q", vlanTag: "12a" } }], "linkProtocol.vlanTag"],
    [[{ ...point, linkProtocol: { type: ["DOT1Q"], vlanTag: 12 } }], "link_protocol.type"],
    [[{ ...point, type: { name: "COLO" } }], "accessPointSelectors[0].type"],
    [[point, point], "accessPointSelectors[1].port.uuid"],
    [[["COLO"]], "access_point"],
    [{ type: "COLO" }, "access_point"],
  ];
  for (const [accessPointSelectors, named] of cases) {
    const service_token_request = { type: "VC_TOKEN", connection: { zSide: { accessPointSelectors } } };
    expect(JSON.stringify(await refused("create_service_token", { service_token_request }))).toContain(named);
  }
  expect(simulator.requests.filter(({ operation }) => operation === "createServiceToken")).toEqual([]);
});
