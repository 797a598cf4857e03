import assert from "node:assert/strict";
import { at, type JsonRecord, listAt } from "../../src/util/json.ts";
import { plantedOf, type Question } from "../rig/question.ts";

const columnOf = (answer: JsonRecord, name: string) =>
  listAt(answer, "rows").map((row) => at(row, listAt(answer, "columns").indexOf(name)));

const subjectsOf = (answer: JsonRecord, kind: string) =>
  listAt(answer, "findings").flatMap((finding) => (at(finding, "kind") === kind ? [at(finding, "uuid")] : []));

export default [
  {
    asks: "Which sessions lack BFD or a key?",
    tool: "fabric_search",
    arguments: () => ({ resource: "bgp_sessions", where: { lacks: ["bfd", "key"] } }),
    check(answer, { planted, decoys }) {
      const found = columnOf(answer, "connection_uuid");
      assert.equal(answer.total, found.length);
      for (const kind of ["no_bfd", "no_key"]) assert(found.includes(plantedOf(planted, kind).uuid));
      assert(!found.includes(plantedOf(decoys, "bfd_and_key").uuid));
    },
  },
  {
    asks: "Whose is this peer address?",
    tool: "fabric_search",
    arguments: ({ planted }) => ({
      resource: "bgp_sessions",
      where: { ip: plantedOf(planted, "peer_address").address },
    }),
    check: (answer, { planted }) =>
      assert.deepEqual(columnOf(answer, "connection_uuid"), [plantedOf(planted, "peer_address").uuid]),
  },
  {
    asks: "Which routers have a route to this address?",
    tool: "fabric_search",
    arguments: () => ({ resource: "routes", where: { prefix: { contains: "10.20.3.4" } } }),
    check: (answer, { planted }) =>
      assert.deepEqual(columnOf(answer, "prefix"), [plantedOf(planted, "filtered_outbound").prefix]),
  },
  {
    asks: "Why can't AWS reach this prefix?",
    tool: "fabric_explain_route",
    arguments: ({ planted }) => ({ prefix: plantedOf(planted, "filtered_outbound").prefix, resource: "AWS" }),
    check: (answer, { planted }) =>
      assert.deepEqual(subjectsOf(answer, "filtered_outbound"), [plantedOf(planted, "filtered_outbound").uuid]),
  },
  {
    asks: "Why can't Azure reach this prefix?",
    tool: "fabric_explain_route",
    arguments: ({ planted }) => ({ prefix: plantedOf(planted, "over_route_cap").prefix, resource: "Azure" }),
    check: (answer, { planted }) =>
      assert.deepEqual(subjectsOf(answer, "over_route_cap"), [plantedOf(planted, "over_route_cap").uuid]),
  },
  {
    asks: "Where does this prefix stop?",
    tool: "fabric_explain_route",
    arguments: ({ planted }) => ({ prefix: plantedOf(planted, "filtered_inbound").prefix }),
    check: (answer, { planted }) =>
      assert.deepEqual(subjectsOf(answer, "filtered_inbound"), [plantedOf(planted, "filtered_inbound").uuid]),
  },
  {
    asks: "Is any router at its route limit?",
    tool: "fabric_check_health",
    check: (answer, { planted }) =>
      assert.deepEqual(subjectsOf(answer, "route_limit"), [plantedOf(planted, "route_limit").uuid]),
  },
  {
    asks: "What does this filter permit, and where?",
    tool: "fabric_get",
    arguments: ({ planted }) => ({ resource: "route_filters", id: plantedOf(planted, "filtered_inbound").filter }),
    check(answer, { planted }) {
      const { uuid, nearestRule } = plantedOf(planted, "filtered_inbound");
      assert.equal(at(answer, "attached_to", 0, "uuid"), uuid);
      assert(listAt(answer, "prefix_rules").some((rule) => at(rule, "uuid") === nearestRule));
    },
  },
] satisfies Question[];
