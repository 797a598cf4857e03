import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const READY_PATH = "/readyz";

// A load balancer that has not checked for this long is taken to be gone.
const CHECKED_WITHIN_MS = 60_000;
// The Caddyfile checks every two seconds, and gives a check two more.
const LONGEST_NOTICE_MS = 5000;
// Quiet is counted in rounds and not by the clock, as a process that was stalled has not yet read what came meanwhile.
const QUIET = { rounds: 10, roundMs: 50 };

/** Whatever checks this replica's readiness, and so may be sending it calls. */
export class LoadBalancer {
  #checks = 0;
  #checkedAt = Number.NEGATIVE_INFINITY;
  #notice: "none" | "given" | "read" = "none";

  get isPresent(): boolean {
    return performance.now() - this.#checkedAt < CHECKED_WITHIN_MS;
  }

  /** Notes a readiness check, and gives whether the replica wants more calls. */
  answerCheck(): boolean {
    this.#checks++;
    this.#checkedAt = performance.now();
    if (this.#notice === "none") return true;
    this.#notice = "read";
    return false;
  }

  /**
   * Fails the readiness checks from now on, and resolves once calls have stopped coming. Closing the listener any sooner
   * would reset connections that the kernel has accepted, and a proxy cannot repeat a POST that it has begun to send.
   */
  async giveNotice(server: Server): Promise<void> {
    this.#notice = "given";
    // A single check can be a script's wait for the start, so no second one is waited for.
    const willCheckAgain = this.#checks > 1;
    let quietRounds = 0;
    server.prependListener("request", ({ url }: IncomingMessage, response: ServerResponse) => {
      response.setHeader("connection", "close");
      if (url !== READY_PATH) quietRounds = 0;
    });
    const end = performance.now() + LONGEST_NOTICE_MS;
    while (quietRounds < QUIET.rounds && performance.now() < end) {
      if (this.#notice !== "given" || !willCheckAgain) quietRounds++;
      await sleep(QUIET.roundMs);
    }
  }
}
