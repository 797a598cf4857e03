import { expect, test } from "vitest";
import { movesBetween } from "../../../src/broker/trail/move-words.ts";

test.each([
  [{ term_months: 1 }, { term_months: 12 }, ["Term will change from 1 month to 12 months."]],
  [{ "/bandwidth": 200 }, { "/bandwidth": 1000 }, ["Bandwidth will change from 200 Mbps to 1,000 Mbps."]],
  [{ customer_asn: 65001 }, { customer_asn: 65002 }, ["Customer ASN will change from 65001 to 65002."]],
  [{ name: "a_b", description: null }, { name: "a_b", description: "X" }, ['Description will be set to "X".']],
  [{ bgp_ipv4: { enabled: true } }, { bgp_ipv4: { enabled: false } }, ["BGP IPv4 will be switched off."]],
  [{ tags: ["a", "b"] }, { tags: ["b", "c"] }, ['Tags will gain "c", and lose "a".']],
  [{ tags: ["a", "b"] }, { tags: ["b", "a"] }, ['Tags will change from "a", "b" to "b", "a".']],
  [
    { attached: true, direction: "INBOUND", metrics_enabled: true },
    { attached: false },
    ["It will be detached.", 'Direction will no longer be set (now "INBOUND").', "Metrics will no longer be on."],
  ],
  [{}, { given_anew: ["bgpAuthKey"] }, ['A new secret is given for "bgpAuthKey".']],
])("%j to %j", (before, after, sentences) => {
  expect(movesBetween(before, after)).toEqual(sentences);
});
