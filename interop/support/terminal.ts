import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { scratchDir } from "../../test/support/harness.ts";
import { PROGRAMS, type Program, type User } from "./tools.ts";

/** A program in a terminal of 80 columns by 24 lines, under a tmux server of its own. */
export async function openTerminal(user: User, program: Program, args: string[], env: Record<string, string>) {
  const socket = join(scratchDir(), "tmux");
  const tmux = (...words: string[]) =>
    user.succeed("tmux", ["-u", "-S", socket, ...words], { LANG: "C.UTF-8", ...env });
  await tmux("new-session", "-d", "-x", "80", "-y", "24", "env", PROGRAMS[program], ...args);
  const pid = Number(await tmux("display-message", "-p", "#{pane_pid}"));
  // tmux ends with its only program, which leads a process group, unless that has already ended by itself.
  onTestFinished(() => {
    try {
      process.kill(-pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  });

  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    async press(...keys: string[]) {
      for (const key of keys) {
        // Hosts ignore a key that comes as a dialog opens, and take several at once for a paste.
        await sleep(500);
        await tmux("send-keys", key);
      }
    },
    type: (text: string) => tmux("send-keys", "-l", text),
    /** The screen, once it shows this. */
    showing: (wanted: RegExp) =>
      vi.waitFor(
        async () => {
          const shown = await screen();
          if (!wanted.test(shown)) throw new Error(`${wanted} is not on the screen:\n${shown}`);
          return shown;
        },
        { timeout: 60_000, interval: 200 },
      ),
  };
}
export type Terminal = Awaited<ReturnType<typeof openTerminal>>;
