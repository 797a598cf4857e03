import { expect, test } from "vitest";
import { movesBetween } from "../../../src/broker/trail/move-words.ts";

test.each([
  [{ term_months: 1 }, { term_months: 12 }, ["Changes the term from 1 month to 12 months."]],
  [{ "/bandwidth": 200 }, { "/bandwidth": 1000 }, ["Changes the bandwidth from 200 Mbps to 1,000 Mbps."]],
  [{ customer_asn: 65001 }, { customer_asn: 65002 }, ["Changes the customer ASN from 65001 to 65002."]],
  [{ name: "a_b", description: null }, { name: "a_b", description: "X" }, ['Sets the description to "X".']],
  [{ bgp_ipv4: { enabled: true } }, { bgp_ipv4: { enabled: false } }, ["Switches BGP IPv4 off."]],
  [{ tags: ["a", "b"] }, { tags: ["b", "c"] }, ['Adds "c" to the tags.', 'Removes "a" from the tags.']],
  [{ tags: ["a", "b"] }, { tags: ["b", "a"] }, ['Changes the tags from "a", "b" to "b", "a".']],
  [
    { attached: true, direction: "INBOUND", metrics_enabled: true },
    { attached: false },
    ["Detaches it.", 'Clears the direction, which was "INBOUND".', "Switches metrics off."],
  ],
  [{}, { given_anew: ["bgpAuthKey"] }, ['Gives a new secret for "bgpAuthKey".']],
])("%j to %j", (before, after, sentences) => {
  expect(movesBetween(before, after)).toEqual(sentences);
});
