import assert from "node:assert/strict";
import { plantedOf, type Question } from "../rig/question.ts";

export default [
  {
    asks: "Is any BGP session down?",
    tool: "fabric_check_health",
    check: (answer, { planted }) => assert(JSON.stringify(answer).includes(plantedOf(planted, "bgp_down").uuid)),
  },
] satisfies Question[];
