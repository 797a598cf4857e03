import assert from "node:assert/strict";
import { at, type JsonRecord, listAt, numberAt, textAt } from "../../src/util/json.ts";
import { plantedOf, type Question } from "../rig/question.ts";

const tool = "fabric_estimate_cost";
const fieldOf = (answer: JsonRecord, field: string) => listAt(answer, "findings").map((finding) => at(finding, field));
const toProvider = (metro: string, provider: string) => ({ metro, provider, bandwidth_mbps: 1000, count: 2 });

export default [
  {
    asks: "What is every cost line? (The first page)",
    tool,
    arguments: () => ({ group_by: "item" }),
    isPaged: true,
    check(answer) {
      assert.equal(at(answer, "finding_counts", "total"), at(answer, "counts", "items", "total"));
      assert(fieldOf(answer, "project").every(Boolean));
    },
  },
  {
    asks: "What are the five best savings?",
    tool,
    arguments: () => ({ show: "savings", top: 5 }),
    check(answer, { planted }) {
      const amounts = fieldOf(answer, "monthly_saving").map(Number);
      assert.equal(amounts.filter((amount) => amount > 0).length, 5);
      assert.deepEqual(
        amounts,
        amounts.toSorted((a, b) => b - a),
      );
      const unused = planted.filter(({ reason }) => reason === "unused_port");
      assert((numberAt(answer, "counts", "savings", "unused_port") ?? 0) >= unused.length);
    },
  },
  {
    asks: "When do terms end?",
    tool,
    arguments: () => ({ show: "terms" }),
    check: (answer, { planted }) => assert.equal(fieldOf(answer, "uuid")[0], plantedOf(planted, "term_ending").uuid),
  },
  {
    asks: "AWS and Google in Singapore, under 5,000 USD, nearest to Sydney?",
    tool,
    arguments: () => ({
      quote: ["AWS", "Google"].map((name) => ({ ...toProvider("Singapore", name), near: "Sydney" })),
    }),
    check(answer) {
      assert.equal(at(answer, "totals", 0, "monthly_recurring"), 4 * 180);
      for (const quote of listAt(answer, "quotes")) assert.equal(textAt(quote, "nearest", "metros", 0, "metro"), "SG");
    },
  },
  {
    asks: "What would AWS in Sydney cost?",
    tool,
    arguments: () => ({ quote: toProvider("Sydney", "AWS") }),
    check: (answer) =>
      assert.deepEqual([answer.priced, textAt(answer, "nearest", "metros", 0, "metro")], [false, "SG"]),
  },
] satisfies Question[];
