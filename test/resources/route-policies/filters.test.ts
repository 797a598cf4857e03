import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { openEstate } from "../../../src/resources/index.ts";
import { decide, policyOf, ruleOf } from "../../../src/resources/route-policies/model.ts";
import { attachmentsOn, FILTER, filtersOn } from "../../../src/resources/route-policies/search.ts";
import { parsePrefix } from "../../../src/util/prefixes.ts";
import { parsed, RUNS, written } from "../../support/prefixes.ts";

const estateWith = (replies: Record<string, unknown>) =>
  openEstate({ read: async ({ operation }) => replies[operation] });
const attachment = (uuid: string, attachmentStatus?: string) => ({
  uuid,
  type: "BGP_IPv4_PREFIX_FILTER",
  direction: "INBOUND",
  attachmentStatus,
});

describe("a route filter", () => {
  it("passes a route when some rule matches it, and names the most specific", () => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(written, fc.constantFrom("exact", "orlonger", undefined))),
        written,
        (rules, route) => {
          const matching = rules
            .filter(([{ bits }, match]) => (match === "exact" ? bits === route.bits : route.bits.startsWith(bits)))
            .sort(([a], [b]) => b.bits.length - a.bits.length);
          const rows = rules.map(([{ text }, prefixMatch]) => ({ prefix: text, prefixMatch }));
          const { permitted, rule } = decide({ ...policyOf({}), rules: rows.map(ruleOf) }, parsed(route));
          expect([permitted, rule?.text]).toEqual([matching.length > 0, matching[0]?.[0].text]);
        },
      ),
      RUNS,
    );
  });

  it("follows a rule's action and the filter's default, and ignores a deleted rule", async () => {
    const estate = estateWith({
      getConnectionRouteFilters: { data: [attachment("a", "ATTACHED")] },
      getRouteFilterByUuid: { notMatchedRuleAction: "ALLOW" },
      getRouteFilterRules: {
        data: [
          { prefix: "10.0.0.0/8", action: "DENY" },
          { prefix: "10.1.0.0/16", state: "DEPROVISIONED" },
        ],
      },
    });
    const [filter] = (await filtersOn(estate, "link", 4)).inbound;
    expect(decide(filter, parsePrefix("10.1.0.0/24")!).permitted).toBe(false);
    expect(decide(filter, parsePrefix("192.0.2.0/24")!).permitted).toBe(true);
  });

  it("is not opened by a rule whose prefix cannot be read", () => {
    const filter = { ...policyOf({}), rules: [ruleOf({ prefix: "anything" })] };
    expect(decide(filter, parsePrefix("10.0.0.0/8")!)).toEqual({ permitted: false });
  });

  it("is in force while it is listed on the connection, unless it is detached or has failed", async () => {
    const statuses = [
      "ATTACHING",
      "ATTACHED",
      "PENDING_BGP_CONFIGURATION",
      "DETACHING",
      undefined,
      "DETACHED",
      "FAILED",
    ];
    const data = statuses.map((status) => attachment(String(status), status));
    const inForce = await attachmentsOn(estateWith({ getConnectionRouteFilters: { data } }), FILTER, "link");
    expect(inForce.map(({ status }) => status)).toEqual(statuses.slice(0, 5));
  });
});
