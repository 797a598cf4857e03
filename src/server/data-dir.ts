import { join } from "node:path";
import envPaths from "env-paths";
import type { Location } from "../store/database.ts";
import { PRODUCT } from "../util/product.ts";
import type { Settings } from "./settings/settings.ts";

export function dataDirOf(settings: Settings): string {
  return settings.dataDir ?? envPaths(PRODUCT.name, { suffix: "" }).data;
}

export function exportDirOf(settings: Settings): string {
  return settings.exportDir ?? join(dataDirOf(settings), "exports");
}

export function sqliteLocation(settings: Settings): { file: string } {
  return { file: join(dataDirOf(settings), "data.sqlite") };
}

export function databaseLocation(settings: Settings): Exclude<Location, "memory"> {
  return settings.databaseUrl ? { url: settings.databaseUrl } : sqliteLocation(settings);
}
