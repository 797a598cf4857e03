import type { ExportFormat } from "./format.ts";
import { CSV } from "./formats/csv.ts";
import { HTML } from "./formats/html.ts";
import { JSON_FORMAT } from "./formats/json.ts";
import { TERRAFORM } from "./formats/terraform.ts";

/** These all load together, so a format with much code imports it inside its `write`. */
export const EXPORT_FORMATS: readonly ExportFormat[] = [CSV, JSON_FORMAT, TERRAFORM, HTML];
