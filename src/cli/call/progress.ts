import type { Progress } from "../../insight/report.ts";

const FIRST_AFTER_MS = 1000;
// A log keeps every line, so it gets few.
const EVERY_MS = { terminal: 200, log: 10_000 };
const CLEAR_LINE = "\r\u001b[K";

/** Reports on stderr once the work has taken a while. Gives the function that ends the reports. */
export function showProgress(progress: () => Progress): () => void {
  const { stderr } = process;
  let needsClearing = false;
  function report() {
    const { done, total } = progress();
    const line = `Reading Fabric: ${done} of about ${total}`;
    stderr.write(stderr.isTTY ? CLEAR_LINE + line : `${line}\n`);
    needsClearing = stderr.isTTY;
    timer = setTimeout(report, stderr.isTTY ? EVERY_MS.terminal : EVERY_MS.log);
  }
  let timer = setTimeout(report, FIRST_AFTER_MS);
  return () => {
    clearTimeout(timer);
    if (needsClearing) stderr.write(CLEAR_LINE);
    needsClearing = false;
  };
}
