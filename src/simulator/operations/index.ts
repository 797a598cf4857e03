import { applications } from "./applications.ts";
import type { Operations } from "./handlers.ts";
import { inventory } from "./inventory.ts";
import { networkEdge } from "./network-edge.ts";
import { profiles } from "./profiles.ts";
import { routing } from "./routing.ts";
import { services } from "./services.ts";
import { streamOperations } from "./streams.ts";
import { telemetry } from "./telemetry.ts";

export const OPERATIONS: Operations = {
  ...inventory,
  ...profiles,
  ...routing,
  ...streamOperations,
  ...telemetry,
  ...applications,
  ...services,
  ...networkEdge,
};
