/** The families of `api`: one tool an endpoint, under the names of Equinix's hosted server. */
export const API_FAMILIES = [
  "connections",
  "ports",
  "routers",
  "routing_protocols",
  "route_filters",
  "route_aggregations",
  "networks",
  "metros",
  "projects",
  "prices",
  "service_profiles",
  "service_tokens",
  "streams",
  "observability",
  "applications",
  "company_profiles",
  "internet_access",
  "network_edge",
] as const;

/** On only when the operator names them. No alias includes one. */
export const ACTING_TOOLSETS = ["probe", "mutate", "operate", "provision"] as const;

export const TOOLSETS = ["core", "insight", ...API_FAMILIES, ...ACTING_TOOLSETS] as const;

export type ApiFamily = (typeof API_FAMILIES)[number];
export type Toolset = (typeof TOOLSETS)[number];

/** Every word that the toolsets setting accepts, and what it turns on. */
export const TOOLSET_NAMES: ReadonlyMap<string, readonly Toolset[]> = new Map<string, readonly Toolset[]>([
  ["default", ["core", "insight"]],
  ["api", API_FAMILIES],
  ...TOOLSETS.map((toolset) => [toolset, [toolset]] as const),
]);
