import { onTestFinished, vi } from "vitest";

/** Moves this process's clock on, for the rest of the test. Timers still run in real time. */
export function skipAhead(ms: number): void {
  const now = Date.now.bind(Date);
  const before = vi.isMockFunction(Date.now) ? vi.mocked(Date.now).getMockImplementation()! : now;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => before() + ms);
  onTestFinished(() => spy.mockRestore());
}
