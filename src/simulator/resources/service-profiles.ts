import { pick } from "../json.ts";
import { replacing } from "../query/patch.ts";
import type { Rules } from "../state/lifecycle.ts";

const EDITABLE = [
  "/name",
  "/description",
  "/visibility",
  "/tags",
  "/allowedEmails",
  "/notifications",
  "/ports",
  "/metros",
];

export const serviceProfiles: Rules = {
  name: "serviceProfiles",
  required: ["/name", "/type", "/description"],
  patches: [
    ...replacing(...EDITABLE, "/accessPointTypeConfigs", "/marketingInfo"),
    ...EDITABLE.flatMap((path) => [`add ${path}`, `remove ${path}`]),
  ],
  draft: ({ org }, body, _parent, existing) => ({
    visibility: "PRIVATE",
    project: org.defaultProject(),
    ...pick(existing ?? {}, "project"),
    ...body,
    account: org.customer.account,
  }),
};
