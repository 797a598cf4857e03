// The page as an MCP App. It reads resources through its host, and calls no tool.
import { App, applyDocumentTheme } from "@modelcontextprotocol/ext-apps";
import { render } from "preact";
import type { ViewHost } from "./context.ts";
import { EstateView } from "./estate-view.tsx";
import { HostReader } from "./host-reader.ts";

const INLINE_HEIGHT = 680;
const NO_RESOURCES = "This host does not let the view read from its server. Ask for an html export instead.";

const app = new App({ name: "estate-view", version: "1" }, { availableDisplayModes: ["inline", "fullscreen"] });
const root = document.body.appendChild(document.createElement("div"));
let reader: HostReader | undefined;
let question: Record<string, unknown> = {};
let problem: string | undefined;

function draw(): void {
  const { theme, toolInfo, displayMode, availableDisplayModes, containerDimensions: box } = app.getHostContext() ?? {};
  if (theme) applyDocumentTheme(theme);
  const isFullScreen = displayMode === "fullscreen";
  const room = Math.min(INLINE_HEIGHT, (box && "maxHeight" in box && box.maxHeight) || INLINE_HEIGHT);
  const fillsFrame = isFullScreen || (box && "height" in box);
  document.documentElement.style.setProperty("--height", fillsFrame ? "100vh" : `${room}px`);

  const host: ViewHost = {
    theme,
    isFullScreen,
    need: (part) => reader?.need(part),
    chartOf: (id) => reader?.chartOf(id),
    refresh: () => reader?.refresh(),
    toggleFullScreen: availableDisplayModes?.includes("fullscreen") ? toggleFullScreen : undefined,
  };
  const replies = problem ? { map: { error: problem, gaps: [], notes: [] } } : { ...reader?.replies };
  const firstTab = toolInfo?.tool.name.endsWith("fabric_check_capacity") || question.since ? "traffic" : "findings";
  // After a problem the view has nothing to ask of the host, so it offers no second try.
  render(<EstateView replies={replies} host={problem ? undefined : host} firstTab={firstTab} />, root);
}

async function toggleFullScreen(): Promise<void> {
  await app.requestDisplayMode({ mode: app.getHostContext()?.displayMode === "fullscreen" ? "inline" : "fullscreen" });
}

function stop(why: string): void {
  problem = why;
  reader?.stop();
  draw();
}

app.addEventListener("toolinput", (input) => {
  question = input.arguments ?? {};
});
// Only now, so that the tool's readings are there to be reused, and the view never holds up the model's answer.
app.addEventListener("toolresult", ({ isError, structuredContent }) => {
  const { message = "The call failed." } = (structuredContent ?? {}) as { message?: string };
  if (isError) return stop(message);
  if (!app.getHostCapabilities()?.serverResources) return stop(NO_RESOURCES);
  problem = undefined;
  reader?.stop();
  reader = new HostReader(app, question, draw);
  reader.need("map");
});
app.addEventListener("toolcancelled", () => stop("The call was cancelled."));
app.addEventListener("hostcontextchanged", draw);
app.onteardown = () => {
  reader?.stop();
  return {};
};
app.connect().then(draw, (error) => stop(`The host did not answer the view. ${error}`));
