import type { App } from "@modelcontextprotocol/ext-apps";
import { type TrafficPart, VIEW_DATA_URI, type ViewParts, type ViewReplies, type ViewReply } from "../data.ts";

const ARGUMENTS = ["project_id", "metro", "resource", "since"];

/** Reads each part when it is first needed, and goes on asking while the server is still reading it. */
export class HostReader {
  replies: ViewReplies = {};
  #charts = new Map<string, ViewReply<TrafficPart>>();
  #reading = new AbortController();
  readonly #app: App;
  readonly #question: Record<string, string> = {};
  readonly #onChange: () => void;

  constructor(app: App, toolArguments: Record<string, unknown>, onChange: () => void) {
    this.#app = app;
    this.#onChange = onChange;
    // The server takes `null` and "" to mean that an argument is absent, and a number to be its text.
    for (const name of ARGUMENTS) if (toolArguments[name]) this.#question[name] = String(toolArguments[name]);
  }

  need(part: keyof ViewParts, extra: Record<string, string> = {}): void {
    if (this.replies[part]) return;
    void this.#read(part, extra, (reply) => Object.assign(this.replies, { [part]: reply }));
  }

  /** What is known of one link's traffic so far. The first call starts to read it. */
  chartOf(id: string): ViewReply<TrafficPart> | undefined {
    if (!this.#charts.has(id))
      void this.#read<TrafficPart>("link", { resource: id }, (reply) => this.#charts.set(id, reply));
    return this.#charts.get(id);
  }

  /** Reads the map from Fabric again. Traffic and prices change slowly, so those come from what the server has kept. */
  refresh(): void {
    this.stop();
    this.#reading = new AbortController();
    this.#charts = new Map();
    this.replies = {};
    this.need("map", { fresh: "true" });
  }

  stop(): void {
    this.#reading.abort();
  }

  async #read<Part>(part: string, extra: Record<string, string>, keep: (reply: ViewReply<Part>) => void) {
    const { signal } = this.#reading;
    let reply: ViewReply<Part> = { gaps: [], notes: [], progress: { done: 0, total: 1 } };
    keep(reply);
    queueMicrotask(this.#onChange);
    do {
      const { cursor } = reply;
      const query = new URLSearchParams({ ...this.#question, ...extra, ...(cursor && { cursor }) });
      try {
        const { contents } = await this.#app.readServerResource(
          { uri: `${VIEW_DATA_URI}/${part}?${query}` },
          { signal },
        );
        reply = JSON.parse(contents.map((content) => ("text" in content ? content.text : "")).join(""));
      } catch (error) {
        reply = { gaps: [], notes: [], error: `The view could not reach the server. ${error}` };
      }
      if (signal.aborted) return;
      keep(reply);
      this.#onChange();
    } while (reply.cursor);
  }
}
