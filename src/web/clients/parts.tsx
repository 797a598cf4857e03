// Small pieces that the approval page and the clients page share.
import type { ListedGrant } from "../../auth/grants.ts";
import { isPublished } from "../../auth/published.ts";
import { type Level, reaches } from "../../policy/access.ts";
import { Age } from "../changes/parts.tsx";
import { Foreign } from "../layout.tsx";

export const CLIENTS_PATH = "/account/consents";

export const LEVEL_WORDS: Record<Level, { short: string; long: string }> = {
  fabricViewer: { short: "Reads only", long: "Reads only. Enough for questions about your network." },
  fabricOperator: { short: "Reads and updates", long: "Also updates, attaches, detaches and runs probes." },
  fabricManager: {
    short: "Reads, updates and orders",
    long: "Also creates and orders resources, which can cost money.",
  },
};

/** What a grant's level comes to on a server that offers only `levels`. */
export const levelInEffect = (granted: Level, levels: readonly Level[]): Level =>
  levels.findLast((offered) => reaches(granted, offered)) ?? "fabricViewer";

/** One that is unusable would work again if the server's earlier settings came back, so it can still be revoked. */
export const canBeRevoked = ({ standing }: ListedGrant) => standing === "granted" || standing === "unusable";

export function ClientIdentity({ clientId }: { clientId: string }) {
  if (!isPublished(clientId)) return <>Self-declared (DCR): any program can give itself this name.</>;
  return (
    <>
      Published (CIMD) by <strong>{new URL(clientId).host}</strong>
      <small>
        <Foreign text={clientId} />
      </small>
    </>
  );
}

export const LastCall = ({ grant }: { grant: ListedGrant }) =>
  grant.last_called_at ? <Age at={grant.last_called_at} /> : <span>Never</span>;
