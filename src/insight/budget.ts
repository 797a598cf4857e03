/** Hosts give a call 60 seconds, so a job stops reading in time to say what it has. */
export const startBudget = (): AbortSignal => AbortSignal.timeout(45_000);
