import assert from "node:assert/strict";
import { at, listAt, textAt } from "../../src/util/json.ts";
import { plantedOf, type Question } from "../rig/question.ts";

const timelineOf = (answer: unknown) => listAt(answer, "findings", 0, "timeline");

export default [
  {
    asks: "When is Equinix's maintenance, and what does it hit?",
    tool: "fabric_check_resilience",
    arguments: () => ({ maintenance: true }),
    check(answer, { planted }) {
      const { uuid, from } = plantedOf(planted, "overlapping_maintenance");
      const outages = listAt(answer, "findings").filter((finding) => at(finding, "uuid") === uuid);
      assert.deepEqual(
        outages.map((finding) => [at(finding, "kind"), Date.parse(textAt(finding, "from") ?? "")]),
        [["down", Date.parse(String(from))]],
      );
    },
  },
  {
    asks: "What exactly changed?",
    tool: "fabric_list_changes",
    check(answer) {
      const resized = listAt(answer, "findings").find((finding) => at(finding, "name") === "warehouse-pri");
      assert.deepEqual(at(resized, "timeline", 0, "fields"), [{ field: "bandwidth", from: "500", to: "2000" }]);
    },
  },
  {
    asks: "What happened to this link last night?",
    tool: "fabric_list_changes",
    arguments: ({ planted }) => ({ resource: plantedOf(planted, "outages").name, since: "18h" }),
    check(answer) {
      const events = timelineOf(answer).map((entry) => at(entry, "event"));
      assert.deepEqual(events, ["status.down", "status.up"]);
    },
  },
  {
    asks: "How available was it last month?",
    tool: "fabric_list_changes",
    arguments: ({ planted }) => ({ resource: plantedOf(planted, "outages").name, since: "30d" }),
    check(answer, { planted }) {
      const lengths = listAt(answer, "availability", "link", "outages").map((outage) => at(outage, "length"));
      const expected = listAt(plantedOf(planted, "outages"), "minutes").map((minutes) => `${minutes}m`);
      assert.deepEqual(lengths, expected);
    },
  },
] satisfies Question[];
