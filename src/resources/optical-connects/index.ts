import { bandwidth_mbps, ID_AND_STATE_FILTERS, plainResource } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";
import type { ResourceFolder } from "../folder.ts";

const OPTICAL_CONNECTS = plainResource(
  {
    name: "optical_connects",
    noun: "optical connect",
    list: searchBy("searchOpticalConnect"),
    dialect: ID_AND_STATE_FILTERS,
    get: getBy("getOpticalConnectByUuid", "opticalConnectId"),
  },
  {
    bandwidth_mbps,
    path_type: property("/pathType", "code"),
    a_ibx: property("/aSide/location/ibxCode", "code"),
    z_ibx: property("/zSide/location/ibxCode", "code"),
  },
  ["project_id"],
);

export default { resources: [OPTICAL_CONNECTS] } satisfies ResourceFolder;
