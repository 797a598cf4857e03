import type { ChangeType } from "../change/change-type.ts";
import type { Reader } from "../fabric/client/reader.ts";
import { Estate, type EstateScope } from "../query/estate.ts";
import type { Resource, Searchable } from "../query/resource.ts";
import { once } from "../util/once.ts";
import type { ResourceFolder } from "./folder.ts";
import * as folders from "./folders.ts";

const FOLDERS: ResourceFolder[] = Object.values(folders);

export const RESOURCES: readonly Resource[] = FOLDERS.flatMap(({ resources = [] }) => resources);
export const RESOURCE_NAMES = RESOURCES.map(({ name }) => name);
export const GATHERED = FOLDERS.flatMap(({ gathered = [] }) => gathered);
export const SEARCHABLE: readonly Searchable[] = [...RESOURCES, ...GATHERED];
export const SEARCHABLE_NAMES = SEARCHABLE.map(({ name }) => name);
export const RELATED = FOLDERS.flatMap(({ related = [] }) => related);

export const loadChangeTypes = once(async (): Promise<ChangeType[]> => {
  const modules = await Promise.all(FOLDERS.map(({ changes }) => changes?.()));
  return modules.flatMap((module) => module?.CHANGES ?? []);
});

export const openEstate = (reader: Pick<Reader, "read">, scope?: EstateScope) => new Estate(reader, RESOURCES, scope);
