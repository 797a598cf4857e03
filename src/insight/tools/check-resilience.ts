import * as z from "zod";
import { badArgument } from "../../query/columns.ts";
import { isMetroCode } from "../../resources/metros/model.ts";
import { assessFailure } from "../if-down.ts";
import { defineInsight, SCOPE, text } from "../insight-tool.ts";
import { takeInventory } from "../inventory.ts";
import { assessMaintenance } from "../maintenance-impact.ts";
import { findWeakServices } from "../weak-services.ts";

export default defineInsight({
  name: "fabric_check_resilience",
  title: "Check resilience",
  description: "Single points of failure and weak pairs, or what one failure or Equinix's maintenance takes down.",
  input: {
    ...SCOPE,
    if_down: text.optional().describe("Port, router, connection, switch, IBX or metro"),
    maintenance: z.boolean().optional(),
  },
  isAboutOne: ({ resource, if_down }) => resource !== undefined || (if_down !== undefined && !isMetroCode(if_down)),
  async run(job, { if_down, maintenance, ...scope }) {
    if (if_down && maintenance) throw badArgument("Give if_down or maintenance, and not both.");
    const lists = if_down ? (["ports", "routers", "networks"] as const) : (["ports"] as const);
    // A metro, or a failure that may lie outside the resource in scope, can touch any connection.
    const around = if_down && (scope.resource || isMetroCode(if_down)) ? null : if_down;
    const inventory = await takeInventory(job, scope, { lists, withNeighbours: true, around });
    if (maintenance) return assessMaintenance(job, inventory);
    return if_down ? assessFailure(job, inventory, if_down) : findWeakServices(job, inventory);
  },
});
