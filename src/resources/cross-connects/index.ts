import { plainResource } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";
import type { ResourceFolder } from "../folder.ts";

const CROSS_CONNECTS = plainResource(
  {
    name: "cross_connects",
    noun: "cross connect",
    keywords: "cable fibre fiber patch panel",
    list: searchBy("searchCrossConnects"),
    get: getBy("getCrossConnectByUuid", "crossConnectId"),
  },
  {
    media: property("/mediaType"),
    a_ibx: property("/aSide/location/ibxCode", "code"),
    z_ibx: property("/zSide/location/ibxCode", "code"),
    circuit_id: property("/circuitId"),
    serial_number: property("/serialNumber"),
  },
  ["project_id"],
);

export default { resources: [CROSS_CONNECTS] } satisfies ResourceFolder;
