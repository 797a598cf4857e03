import { expect, test } from "vitest";
import { packageAllows, profileOffers, smallestOffered } from "../../../src/resources/connections/bandwidth.ts";
import { routerPackageOf } from "../../../src/resources/routers/model.ts";
import { serviceProfileOf } from "../../../src/resources/service-profiles/model.ts";

const provider = (config: any) => ({ profile: serviceProfileOf({ accessPointTypeConfigs: [config] }) });
const listed = { supportedBandwidths: [300, 50] };

test.each([
  ["no provider", {}, 60, 200],
  ["a provider that lists no sizes", provider({}), 60, 200],
  ["a provider's own sizes", provider(listed), 60, 300],
  ["a provider's own sizes, all too small", provider(listed), 400, undefined],
  ["a provider that allows any size", provider({ ...listed, allowCustomBandwidth: true }), 400, 500],
])("the size suggested with %s is one that an update accepts", (_, limits, needed, size) => {
  expect(smallestOffered(limits, needed)).toBe(size);
  expect(Boolean(profileOffers(limits, size ?? needed))).toBe(size !== undefined);
});

test("a router's package allows up to its limit, and anything if Fabric gives none", () => {
  const limits = { routerPackage: routerPackageOf("LAB", { vcBandwidthMax: "50" }) };
  expect([packageAllows(limits, 50), packageAllows(limits, 51)]).toEqual([true, false]);
  expect(packageAllows({ routerPackage: routerPackageOf("LAB", {}) }, 50_000)).toBe(true);
});
