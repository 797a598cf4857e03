import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROMPT, scriptedModel } from "./model.ts";
import { openTerminal } from "./terminal.ts";
import { newUser, type User } from "./tools.ts";

/** Each host as it is after its first run, with the scripted model as its provider. */
const HOSTS = {
  "claude-code"(user: User, model: string) {
    const settings = { hasCompletedOnboarding: true, projects: { [user.project]: { hasTrustDialogAccepted: true } } };
    writeFileSync(join(user.home, ".claude.json"), JSON.stringify(settings));
    const env = { ANTHROPIC_BASE_URL: model, ANTHROPIC_AUTH_TOKEN: "scripted", ENABLE_TOOL_SEARCH: "false" };
    // Its automatic mode has a real model judge each call, so here the person is asked instead.
    return { program: "claude" as const, args: ["--permission-mode", "default"], env, ready: /for shortcuts/ };
  },
  codex(user: User, model: string) {
    const provider = `[model_providers.scripted]\nname = "scripted"\nbase_url = "${model}/v1"\n`;
    const trust = `[projects."${user.project}"]\ntrust_level = "trusted"\n`;
    mkdirSync(join(user.home, ".codex"));
    writeFileSync(
      join(user.home, ".codex/config.toml"),
      `model = "scripted"\nmodel_provider = "scripted"\n${provider}${trust}`,
    );
    return { program: "codex" as const, args: [], env: {}, ready: /scripted default/ };
  },
};
export type HostName = keyof typeof HOSTS;

/** A browser that notes each address, and that like a real one cannot start without a display. */
function desktopOf({ home }: User) {
  const [browser, noted] = [join(home, "browser"), join(home, "addresses")];
  writeFileSync(noted, "");
  writeFileSync(browser, `#!/bin/sh\n[ -n "$WAYLAND_DISPLAY" ] && echo "$1" >> "${noted}"\n`, { mode: 0o755 });
  const opened = () => readFileSync(noted, "utf8").split("\n").filter(Boolean);
  return { env: { BROWSER: browser, WAYLAND_DISPLAY: join(home, "display") }, opened };
}

/** Installs the server in a host, and starts the host in a terminal, with a model that will order this change. */
export async function startSession(
  host: HostName,
  change: object,
  install: { args: string[]; env?: Record<string, string> },
) {
  const user = newUser();
  const { program, args, env, ready } = HOSTS[host](user, await scriptedModel(change));
  await user.succeed("server", ["install", host, ...install.args], install.env);
  const desktop = desktopOf(user);
  const terminal = await openTerminal(user, program, args, { ...env, ...desktop.env });
  await terminal.showing(ready);

  /** Presses Enter at everything until the screen shows this, or the check passes. Gives the screen. */
  async function enterUntil(wanted: RegExp | (() => boolean)): Promise<string> {
    let screen = "";
    for (let looks = 0; looks < 150; looks++) {
      const earlier = screen;
      await sleep(400);
      screen = await terminal.screen();
      if (wanted instanceof RegExp ? wanted.test(screen) : wanted()) return screen;
      // Only on a screen that stands still, so that a press never lands on one that was not looked at.
      if (screen === earlier) await terminal.type("\r");
    }
    throw new Error(`${wanted} never came. The screen is:\n${screen}`);
  }
  return { ...terminal, opened: desktop.opened, enterUntil, askForOrder: () => terminal.type(PROMPT) };
}
