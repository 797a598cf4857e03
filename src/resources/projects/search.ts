import { callTo } from "../../fabric/call.ts";
import { itemOf } from "../../query/item.ts";
import { ITEM_COLUMNS, property, type Resource } from "../../query/resource.ts";
import { isUuid } from "../../util/ids.ts";
import { textAt } from "../../util/json.ts";

export const isProjectId = (text: string) => isUuid(text) || /^\d+$/.test(text);

export const PROJECTS: Resource = {
  name: "projects",
  noun: "project",
  list: () => callTo("getAllProjects", {}),
  isId: isProjectId,
  view(row) {
    const item = itemOf(row);
    return { ...item, uuid: item.projectId ?? "", name: textAt(row, "projectName") };
  },
  columns: {
    project_id: ITEM_COLUMNS.project_id,
    name: ITEM_COLUMNS.name,
    organization_id: property("/parentOrganizationId"),
  },
  shown: ["project_id", "name", "organization_id"],
};
