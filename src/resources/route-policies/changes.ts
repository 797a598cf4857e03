import { AGGREGATION_CHANGES } from "./aggregation-changes.ts";
import { FILTER_CHANGES } from "./filter-changes.ts";

export const CHANGES = [...FILTER_CHANGES, ...AGGREGATION_CHANGES];
