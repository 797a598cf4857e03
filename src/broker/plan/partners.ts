import { type Gate, gateOf } from "../../network/gate.ts";
import { allows } from "../../policy/access.ts";
import { PROBE, runRefresh } from "../../resources/probes/run.ts";
import { ROUTERS } from "../../resources/routers/search.ts";
import { type BrokerDeps, estateOf } from "../deps.ts";
import { type Approved, accessNow, type Rechecked } from "../execute/recheck.ts";
import type { Step } from "../propose/proposal.ts";
import { NotYet } from "./waiting.ts";

// A peer takes a while to send its routes, so an early snapshot can show too few.
const REFRESH_EVERY_MS = 30_000;
const REFRESH_WAIT_MS = 20_000;

/** Holds one step of a plan back until the partners of the legs that it can interrupt are up and have their routes. */
export function partnerCheck(deps: BrokerDeps, approved: Approved, step: Step) {
  const { stored, proposal, account, signal } = approved;
  const estate = estateOf(deps, approved);
  let refreshedAt = 0;

  /** Only if the person was told that the plan may, and probes are still allowed. */
  async function renewSnapshots({ refresh }: Extract<Gate, { state: "wait" }>): Promise<void> {
    if (refresh.length === 0 || !proposal.mayRefreshRoutes || Date.now() < refreshedAt + REFRESH_EVERY_MS) return;
    if (!allows(await accessNow(deps, stored.grantId), [PROBE])) return;
    refreshedAt = Date.now();
    const probing = { account, estate, signal, waitMs: () => REFRESH_WAIT_MS };
    for (const leg of refresh) {
      const router = await estate.get(ROUTERS, leg.router);
      for (const table of ["received", "active", "advertised"] as const)
        await runRefresh(probing, router, table, leg.connection);
    }
  }

  return async (rechecked: Rechecked): Promise<void> => {
    const gate = await gateOf(rechecked.estate, rechecked, step.impact ?? [], proposal.leftDown);
    if (gate.state !== "wait") return;
    await renewSnapshots(gate);
    const waitsFor = gate.refresh.length
      ? "Its partner is up, but only a refresh of Fabric's route tables can show that it has its routes."
      : "Its partner is not known to be up with its routes.";
    throw new NotYet("not_settled", `${waitsFor} ${gate.reason}`, {
      next: "Find out why with fabric_check_health, then propose the remaining steps.",
    });
  };
}
