// What the approval page's address shows once its request is no longer open.
import type { ApprovalAnswer } from "../../auth/approval-answers.ts";
import type { Level } from "../../policy/access.ts";
import { Foreign, Page, type Viewer } from "../layout.tsx";
import { CLIENTS_PATH } from "./parts.tsx";

interface AnsweredProps {
  viewer: Viewer;
  answer: ApprovalAnswer;
  /** The level that the client has by this approval, while it has one. */
  level: Level | undefined;
  /** Where to take the answer, if the client may not have had it. */
  returnPath: string | undefined;
}

function Links({ returnPath }: { returnPath?: string }) {
  return (
    <div class="actions">
      {returnPath && (
        <a class="button primary" href={returnPath}>
          Return to the client
        </a>
      )}
      <a class="button" href={CLIENTS_PATH}>
        Your clients
      </a>
    </div>
  );
}

function wordsOf({ answer: { approved }, level, returnPath }: AnsweredProps) {
  if (!approved) return { tone: "neutral", text: "was given nothing by this request." };
  if (!level) return { tone: "neutral", text: "no longer has the access that you gave it." };
  if (returnPath) return { tone: "info", text: `was approved as ${level}, and has not collected its access yet.` };
  return { tone: "success", text: `has access as ${level}. You can close this tab.` };
}

export function AnsweredPage(props: AnsweredProps) {
  const { viewer, answer, level, returnPath } = props;
  const { tone, text } = wordsOf(props);
  return (
    <Page title={`You ${answer.approved ? "approved" : "refused"} this client`} viewer={viewer}>
      <p class={`note ${tone}`} role="status">
        <strong>
          <Foreign text={answer.client.name} />
        </strong>{" "}
        {text}
      </p>
      <p>
        A request takes one answer.{" "}
        {level
          ? "To take it back, revoke the client. If your MCP host is not connected, start its sign-in again."
          : "To let it in, start the sign-in again from your MCP host."}
      </p>
      <Links returnPath={returnPath} />
    </Page>
  );
}

export function RequestGonePage({ viewer }: { viewer: Viewer }) {
  return (
    <Page title="This request is not open" viewer={viewer}>
      <p>It has expired, or began in another browser. Start the sign-in again from your MCP host.</p>
      <Links />
    </Page>
  );
}
