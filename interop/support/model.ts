import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "../../test/support/remote.ts";

export const PROMPT = "Place the order.";
type Turn = { tool: string; input: object } | { text: string };

/** Proposes the change, confirms it with the token that came back, then says how that went. */
function nextTurn(change: object, conversation: unknown): Turn {
  const sincePrompt = JSON.stringify(conversation).split(PROMPT).at(-1)!.replaceAll("\\", "");
  const status = /"human_confirmation":\s*{\s*"status":\s*"(\w+)"/.exec(sincePrompt)?.[1];
  const page = /"review_url":\s*"([^"]+)"/.exec(sincePrompt)?.[1] ?? "";
  if (status) return { text: `The confirmation is ${status}.\n\n${page}` };
  const confirm_token = /"confirm_token":\s*"([^"]+)"/.exec(sincePrompt)?.[1];
  if (confirm_token) return { tool: "fabric_confirm_change", input: { confirm_token } };
  if (sincePrompt.includes('"change_type"')) return { text: "The proposal failed." };
  return { tool: "fabric_propose_change", input: change };
}

/** Anthropic's Messages API, as Claude Code reads it. */
function messagesEvents(turn: Turn, id: string): object[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] =
    "tool" in turn
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: `mcp__equinix-fabric__${turn.tool}`, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: turn.text },
        ];
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool" in turn ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** OpenAI's Responses API, as Codex reads it. */
function responsesEvents(turn: Turn, id: string): object[] {
  const item =
    "tool" in turn
      ? {
          type: "function_call",
          call_id: `call_${id}`,
          namespace: "mcp__equinix_fabric",
          name: turn.tool,
          arguments: JSON.stringify(turn.input),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: turn.text }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}

/** A model on loopback that answers each `PROMPT` by ordering this change. Gives its address. */
export async function scriptedModel(change: object): Promise<string> {
  let replies = 0;
  const server = createServer(async (request, response) => {
    const eventsOf = { "/v1/messages": messagesEvents, "/v1/responses": responsesEvents }[request.url!.split("?")[0]!];
    if (!eventsOf) return response.writeHead(404).end();
    const { messages, input, tools }: any = await json(request);
    // A host also asks for such things as a title for the conversation, and offers no tools then.
    const turn = JSON.stringify(tools ?? []).includes("fabric_propose_change")
      ? nextTurn(change, messages ?? input)
      : { text: "Ready." };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(turn, String(++replies)) as any[])
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${await listenOnLoopback(server)}`;
}
