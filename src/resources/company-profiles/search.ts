import { plainResource } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

export const COMPANY_PROFILES = plainResource(
  {
    name: "company_profiles",
    noun: "company profile",
    list: searchBy("searchCompanyProfile"),
    dialect: { properties: { uuid: "/uuid", name: "/name" } },
    get: getBy("getCompanyProfile", "companyProfileId"),
  },
  { metro: property("/metros/metroCode", "code"), tags: property("/tags/name") },
  ["project_id"],
);
