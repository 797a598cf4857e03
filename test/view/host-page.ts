// Runs in the browser: an MCP Apps host, built on the extension's own bridge.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const page: any = globalThis;

/** What the extension has a host enforce when a view declares no domains. */
const HOST_POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'none'";

page.mount = async ({ html, hostContext, capabilities }: any) => {
  const frame = page.document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style.cssText = "width:100%;height:150px;border:0";
  page.document.body.append(frame);

  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities, { hostContext });
  bridge.onreadresource = (params) => page.readResource(params);
  bridge.onsizechange = ({ height }) => {
    frame.style.height = `${height}px`;
  };
  bridge.onrequestdisplaymode = async ({ mode }) => {
    bridge.setHostContext({ ...hostContext, displayMode: mode });
    return { mode };
  };
  page.methods = new Set();
  page.addEventListener("message", ({ data }: any) => data.method && page.methods.add(data.method));
  const initialized = new Promise((resolve) => {
    bridge.oninitialized = resolve;
  });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${HOST_POLICY}">`);
  await initialized;
  page.bridge = bridge;
};
