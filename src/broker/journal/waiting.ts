import type { WriteSummary } from "../../resources/write-summary.ts";
import { groupBy } from "../../util/lists.ts";
import type { StepStatus } from "../plan/progress.ts";

type Waiting = NonNullable<WriteSummary["waiting"]>;

const MOST_NAMED = 4;
const WHOSE_MOVE: Record<string, string> = { us: "It is your move.", provider: "It is the provider's move." };

/** For a person to read. */
export const waitingText = ({ on, next_step, billing }: Waiting) =>
  [WHOSE_MOVE[on], next_step, billing && "Equinix is billing for it meanwhile."].filter(Boolean).join(" ");

/** What a plan's resources wait for, with those that wait for the same thing together. */
export function waitingIn(steps: StepStatus[], isRunning: boolean) {
  const results = steps.flatMap(({ result }) => (result?.waiting ? { ...result, waiting: result.waiting } : []));
  // A running plan may be about to add the routing itself.
  const lacksOnlyRouting = ({ state, provider_status = "" }: WriteSummary) =>
    state === "PENDING_INTERFACE_CONFIGURATION" && !provider_status.startsWith("PENDING");
  const open = results.filter((result) => !(isRunning && lacksOnlyRouting(result)));
  const groups = [...groupBy(open, ({ waiting }) => waitingText(waiting)).values()].map((alike) => {
    const names = [...new Set(alike.map(({ name, uuid }) => name ?? uuid))];
    const more = names.length > MOST_NAMED ? names.length - MOST_NAMED : undefined;
    return { names: names.slice(0, MOST_NAMED), more, ...alike[0].waiting };
  });
  return groups.length ? groups : undefined;
}
