/** Fires when a call has to stop waiting for its job, so that it can still say what it has before its deadline. */
export function startBudget(ms: number): AbortSignal {
  const budget = new AbortController();
  setTimeout(() => budget.abort(), ms).unref();
  return budget.signal;
}
