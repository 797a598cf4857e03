import type { Resource } from "../resource.ts";
import { connections } from "./connections.ts";
import { metros } from "./metros.ts";
import { networks } from "./networks.ts";
import { OTHER_RESOURCES } from "./others.ts";
import { ports } from "./ports.ts";
import { projects } from "./projects.ts";
import { routers } from "./routers.ts";
import { serviceProfiles } from "./service-profiles.ts";
import { serviceTokens } from "./service-tokens.ts";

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
