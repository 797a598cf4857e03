import { setTimeout as sleep } from "node:timers/promises";
import type { OperationId } from "../../fabric/catalogue.ts";
import type { Step } from "../propose/proposal.ts";

/** Equinix publishes no rate for writes. These are the gaps that its own agents leave between two of a kind. */
const GAPS_MS: Partial<Record<OperationId, number>> = {
  replaceConnectionRoutingProtocolByUuid: 2000,
  patchConnectionRoutingProtocolByUuid: 2000,
  updateStreamAssetByUuid: 3000,
};

/** The pace of one plan's writes. Time that goes on other steps, or on waiting for one to settle, counts towards a gap. */
export class Pacing {
  readonly #sentAt = new Map<string, number>();

  async waitForGap({ call, resource }: Step, signal: AbortSignal): Promise<void> {
    const due = (this.#sentAt.get(resource) ?? -Infinity) + (GAPS_MS[call.operation] ?? 0);
    if (due > performance.now()) await sleep(due - performance.now(), undefined, { signal });
  }

  sent({ call, resource }: Step): void {
    if (GAPS_MS[call.operation]) this.#sentAt.set(resource, performance.now());
  }
}
