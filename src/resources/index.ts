import type { Resource } from "../query/resource.ts";
import { connections } from "./connections/model.ts";
import { metros } from "./metros/model.ts";
import { networks } from "./networks/model.ts";
import { OTHER_RESOURCES } from "./others.ts";
import { ports } from "./ports/model.ts";
import { projects } from "./projects/search.ts";
import { routers } from "./routers/model.ts";
import { serviceProfiles } from "./service-profiles/model.ts";
import { serviceTokens } from "./service-tokens/model.ts";

export const RESOURCES = {
  connections,
  ports,
  routers,
  networks,
  service_tokens: serviceTokens,
  service_profiles: serviceProfiles,
  metros,
  projects,
  ...OTHER_RESOURCES,
};

export type ResourceName = keyof typeof RESOURCES;
export type ViewOf<Name extends ResourceName> = ReturnType<(typeof RESOURCES)[Name]["view"]>;

export const RESOURCE_NAMES = Object.keys(RESOURCES) as [ResourceName, ...ResourceName[]];

export function resourceOf<Name extends ResourceName>(name: Name): Resource<ViewOf<Name>> {
  return RESOURCES[name] as Resource<ViewOf<Name>>;
}
