import { expect, test } from "vitest";
import { addressReader } from "../../src/web/address.ts";

test.each([
  ["192.0.2.7", "192.0.2.7"],
  ["192.0.2.7:51234", "192.0.2.7"],
  ["2001:db8::1", "8193:3512:0:0"],
  ["[2001:db8::1]:51234", "8193:3512:0:0"],
  ["198.51.100.1, 192.0.2.7:51234", "192.0.2.7"],
  ["unknown", "127.0.0.1"],
])("a request that a trusted proxy forwards for %s counts against %s", (forwarded, address) => {
  const request: any = { headers: { "x-forwarded-for": forwarded }, socket: { remoteAddress: "127.0.0.1" } };
  expect(addressReader(["127.0.0.0/8"])(request)).toBe(address);
});
