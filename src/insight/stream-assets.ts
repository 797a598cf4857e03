import type { Item } from "../query/item.ts";
import { distinct } from "../query/resource.ts";
import { Selection } from "../query/selection.ts";
import { STREAM_ASSETS } from "../resources/streams/search.ts";
import { flagAt, textAt } from "../util/json.ts";
import type { Job } from "./job.ts";

// Up to this many assets, asking for each is quicker than reading every attachment.
const FEW_ASSETS = 8;

type Asset = Pick<Item, "uuid" | "projectId">;

export interface Attached {
  /** Of the link or the project. */
  uuid: string;
  streamUuid: string;
  metricsEnabled: boolean;
  isProject: boolean;
  /** Fabric lists the attachment without a status. */
  isUnknown: boolean;
}

export async function readAttachments({ estate }: Job, assetId?: string): Promise<Attached[]> {
  const selection = await Selection.of(estate, STREAM_ASSETS, { where: { uuid: assetId } });
  const { kept } = await selection.scan(({ uuid, type, status }, row) => {
    if (status !== undefined && status !== "ATTACHED" && status !== "ATTACHING") return [];
    // A project brings the events of everything in it, but no metrics.
    const isProject = type === "PROJECT";
    return {
      uuid: uuid.toLowerCase(),
      streamUuid: textAt(row, "streamUuid") ?? "",
      metricsEnabled: !isProject && flagAt(row, "metricsEnabled") === true,
      isProject,
      isUnknown: status === undefined,
    };
  });
  return kept.flat();
}

/** An asset is on a stream by itself, or through its project. */
export const assetIdsOf = ({ uuid, projectId }: Asset) => distinct(uuid.toLowerCase(), projectId);

export async function attachmentsOf(job: Job, assets: Asset[]): Promise<Attached[]> {
  const ids = [...new Set(assets.flatMap(assetIdsOf))];
  if (ids.length > FEW_ASSETS) return readAttachments(job);
  return (await Promise.all(ids.map((id) => readAttachments(job, id)))).flat();
}
