import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { PROJECT_FILTER } from "../../query/plain-resource.ts";
import { getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";

function asnOf(row: Reply.Asn) {
  const number = asNumber(row.number);
  return Object.assign(itemOf(row), {
    // It has no name in Fabric, and no number either until a private one has been assigned.
    name: number === undefined ? undefined : `AS${number}`,
    number,
    registry: asText(row.rirRegion),
    metro: asText(row.location?.metroCode),
    proof: asText(row.ownershipChallengeDetails?.type),
  });
}

export const ASNS: Resource<ReturnType<typeof asnOf>> = {
  name: "asns",
  noun: "ASN",
  keywords: "autonomous system registered ownership rpki",
  list: searchBy("searchAsns"),
  dialect: PROJECT_FILTER,
  mayNeedProject: true,
  get: getBy("getAsnById", "asnId"),
  view: asnOf,
  columns: {
    ...ITEM_COLUMNS,
    number: { kind: "number", read: ({ number }) => number },
    registry: { kind: "code", read: ({ registry }) => registry },
    metro: { kind: "code", read: ({ metro }) => metro },
    proof: { kind: "code", read: ({ proof }) => proof },
  },
  shown: ["uuid", "name", "status", "type", "registry", "metro"],
};
