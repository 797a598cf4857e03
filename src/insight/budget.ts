/** Fires when a job has to stop reading, so that it can still say what it has before the call's deadline. */
export function startBudget(ms: number): AbortSignal {
  const budget = new AbortController();
  setTimeout(() => budget.abort(), ms).unref();
  return budget.signal;
}
