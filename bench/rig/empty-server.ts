// What the SDK alone costs: one tool with a fixed answer, no upstream and no authentication.
import { Server, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";

const jsonSchemaValidator = new CfWorkerJsonSchemaValidator();

function emptyServer(): Server {
  const server = new Server({ name: "empty", version: "1.0.0" }, { capabilities: { tools: {} }, jsonSchemaValidator });
  server.setRequestHandler("tools/list", () => ({ tools: [{ name: "nothing", inputSchema: { type: "object" } }] }));
  server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: "{}" }] }));
  return server;
}

async function answer(request: Request): Promise<Response> {
  const server = emptyServer();
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const response = await transport.handleRequest(request, { parsedBody: await request.json() });
  await server.close();
  return response;
}

const port = Number(process.argv[2]);
if (port) (await import("@hono/node-server")).serve({ fetch: answer, hostname: "127.0.0.1", port });
else await emptyServer().connect(new StdioServerTransport());
