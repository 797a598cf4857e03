import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { type ColumnsOf, ITEM_COLUMNS, property, type Resource } from "../../query/resource.ts";
import { isUuid } from "../../util/ids.ts";

export const isProjectId = (text: string) => isUuid(text) || /^\d+$/.test(text);

export const PROJECTS: Resource = {
  name: "projects",
  noun: "project",
  list: () => callTo("getAllProjects", {}),
  collections: ["projects"],
  idColumns: /^project_id$|\bprojectId$/,
  isId: isProjectId,
  view(row: Reply.ProjectsProjectV2Response) {
    const item = itemOf(row);
    return { ...item, uuid: item.projectId ?? "", name: asText(row.projectName) };
  },
  columns: {
    project_id: ITEM_COLUMNS.project_id,
    name: ITEM_COLUMNS.name,
    organization_id: property("/parentOrganizationId"),
  } satisfies ColumnsOf<Reply.ProjectsProjectV2Response>,
  shown: ["project_id", "name", "organization_id"],
};
