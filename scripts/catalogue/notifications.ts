// The interface of the one operation that we use of Equinix's Notifications API, version 2.0.1.
import { json, listOf, objectOf, oneOf, reference, text } from "./notation.ts";

const filterOn = (items: object) => ({ ...listOf(items), minItems: 1 });

const TYPES = oneOf(
  "ORDERS SMART_HANDS_SUPPORT_PLAN NETWORK_SPECIFICATION NETWORK_INCIDENT NETWORK_MAINTENANCE VIRTUAL_ASSET_UPDATES " +
    "IBX_MAINTENANCE IBX_INCIDENT IBX_ADVISORY IBX_SECURITY_INCIDENT MANAGED_SERVICES_INCIDENT " +
    "MANAGED_SERVICES_IBX_MAINTENANCE MANAGED_SERVICES_NETWORK_MAINTENANCE",
);

export const NOTIFICATION_SCHEMAS = {
  EquinixNotice: objectOf({
    id: text,
    notificationNumber: text,
    category: text,
    type: text,
    productTypes: listOf(text),
    ibxs: listOf(text),
    createdDateTime: text,
    summary: text,
    status: text,
    additionalInfo: listOf(objectOf({ key: text, value: text })),
  }),
  EquinixNoticeSearch: objectOf({
    filter: objectOf({
      category: filterOn(oneOf("GENERAL INCIDENT MAINTENANCE ADVISORY")),
      type: filterOn(TYPES),
      notificationNumber: filterOn(text),
      accountNumber: filterOn(text),
      createdDateTime: filterOn(text),
    }),
    sort: listOf(objectOf({ direction: oneOf("DESC ASC"), property: oneOf("createdDateTime") })),
    pagination: reference("PaginationRequest"),
  }),
};

export const NOTIFICATION_PATHS = {
  "/notifications/v2/events/findAll": {
    post: {
      operationId: "getNotifications",
      requestBody: json(reference("EquinixNoticeSearch")),
      responses: {
        200: json(objectOf({ data: listOf(reference("EquinixNotice")), pagination: reference("Pagination") })),
      },
    },
  },
};
