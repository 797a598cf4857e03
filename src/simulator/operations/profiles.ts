import { Refusal } from "../errors.ts";
import { isRow, listAt, type Row } from "../json.ts";
import { DIALECTS } from "../query/dialects.ts";
import { serviceProfiles } from "../resources/service-profiles.ts";
import {
  type Call,
  create,
  type Handler,
  list,
  type Operations,
  patch,
  remove,
  replace,
  searchAmong,
  show,
} from "./handlers.ts";

const PROFILE = "serviceProfiles/{serviceProfileId:serviceProfiles}";

const isOwn = ({ org }: Call, profile: Row): boolean => profile.account === org.customer.account;

/** A buyer sees every profile that is on offer; a seller asks for its own with `viewPoint=zSide`. */
const visible = (call: Call): Row[] =>
  call.org.store.serviceProfiles.rows.filter((profile) => call.query.viewPoint !== "zSide" || isOwn(call, profile));

/** Adds the profile's ETag to the reply, and holds a write to the seller and to its `If-Match`. */
const versioned = (handler: Handler, { needsIfMatch = false } = {}): Handler => ({
  ...handler,
  run(call) {
    const etag = () => `"${(call.org.versions.get(call.row) ?? 0) + 1}"`;
    const ifMatch = call.headers["if-match"];
    if (handler.effect !== "read") {
      if (!isOwn(call, call.row)) throw new Refusal(403, "EQ-3142401", "The profile belongs to another organisation");
      if (needsIfMatch && !ifMatch) throw new Refusal(400, "EQ-3142501", "This header is required", "If-Match");
      if (ifMatch && ifMatch !== etag()) throw new Refusal(412, "EQ-3142501", "The profile has changed", "If-Match");
    }
    return { ...handler.run(call), headers: { etag: etag() } };
  },
});

export const profiles: Operations = {
  getServiceProfiles: ["GET", "serviceProfiles", list(visible)],
  searchServiceProfiles: ["POST", "serviceProfiles/search", searchAmong(visible, DIALECTS.serviceProfiles)],
  getServiceProfileByUuid: ["GET", PROFILE, versioned(show)],
  getServiceProfileMetrosByUuid: ["GET", `${PROFILE}/metros`, list(({ row }) => listAt(row, "/metros").filter(isRow))],
  getServiceProfileEnvironmentsByUuid: ["GET", `${PROFILE}/environments`, list("environments")],
  createServiceProfile: ["POST", "serviceProfiles", create(serviceProfiles, 201)],
  putServiceProfileByUuid: ["PUT", PROFILE, versioned(replace(serviceProfiles), { needsIfMatch: true })],
  updateServiceProfileByUuid: ["PATCH", PROFILE, versioned(patch(serviceProfiles, 200))],
  deleteServiceProfileByUuid: ["DELETE", PROFILE, versioned(remove(serviceProfiles, 200))],
};
