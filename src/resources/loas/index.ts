import { ID_AND_STATE_FILTERS, plainResource, type } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";
import type { ResourceFolder } from "../folder.ts";

const LOAS = plainResource(
  {
    name: "loas",
    noun: "letter of authorization",
    list: searchBy("searchLoa"),
    dialect: ID_AND_STATE_FILTERS,
    get: getBy("getLoaByUuid", "loaId"),
  },
  { type, ibx: property("/location/ibxCode", "code"), expires: property("/expirationDateTime", "time") },
  ["project_id"],
);

export default { resources: [LOAS] } satisfies ResourceFolder;
