// What the server gives the page. The browser's code shares these types, so this file imports nothing.

/** `unknown` is whatever Fabric did not say or was not read. */
export type ViewState = "fault" | "warning" | "unknown" | "pending" | "inactive" | "up";
export type ViewLoad = "hot" | "normal" | "idle" | "standby" | "not_in_service" | "unmeasured" | "unreadable";

export interface ViewItem {
  id: string;
  name: string;
  /** Absent for what is not checked: a provider, or an end outside the scope. */
  state?: ViewState;
  /** The state in a few words, such as `BGP down`. */
  status?: string;
  project?: string;
  mbps?: number;
}

export interface ViewNode extends ViewItem {
  kind: "port" | "router" | "network" | "provider" | "device" | "other";
  metro?: string;
  ibx?: string;
}

export interface ViewLink extends ViewItem {
  kind: "connection";
  state: ViewState;
  /** The ids of the nodes that it joins. */
  a: string;
  z: string;
  isSecondary?: true;
  /** Connections with the same number back each other up. */
  service?: number;
}

export interface ViewMetro {
  code: string;
  name?: string;
  /** Longitude and latitude. */
  at?: [number, number];
}

export interface ViewFinding {
  severity: "critical" | "warning" | "info";
  kind: string;
  /** The id of what it is about, which need not be on the map. */
  about: string;
  name: string;
  evidence: Record<string, unknown>;
  next?: string;
}

export interface ViewTrend {
  from: number;
  stepMs: number;
  /** The highest sample in each step, in Mbps. */
  rx: (number | null)[];
  tx: (number | null)[];
}

export interface ViewTraffic {
  id: string;
  load: ViewLoad;
  p95Mbps?: number;
  peakMbps?: number;
  drops?: number;
  errors?: number;
  /** `null` if Fabric has too few samples for a chart. Absent if the chart was left out for size. */
  trend?: ViewTrend | null;
}

export interface ViewAmount {
  currency: string;
  monthly: number;
}

export interface ViewCost {
  totals: ViewAmount[];
  items: number;
  /** How many of the items are in no total. */
  unpriced: number;
  /** False if an item has no price or a list could not be read. The totals are then the least that it costs. */
  isComplete: boolean;
}

export interface MapPart {
  scope: string[];
  metros: ViewMetro[];
  nodes: ViewNode[];
  links: ViewLink[];
  findings: ViewFinding[];
}

export interface TrafficPart {
  /** As it was asked for, such as `7d`. */
  since: string;
  readings: ViewTraffic[];
  findings: ViewFinding[];
}

export interface CostPart extends ViewCost {
  projects: (ViewCost & { project?: string })[];
  prices: (ViewAmount & { id: string })[];
  note: string;
}

export interface ViewParts {
  map: MapPart;
  traffic: TrafficPart;
  cost: CostPart;
  /** The traffic of one connection or port, whose chart `traffic` left out. */
  link: TrafficPart;
}

/** One part of the view, with everything that qualifies it. */
export interface ViewReply<Part> {
  /** Absent until the lists that it starts from have arrived, and after a failure. */
  part?: Part;
  /** When its oldest reading was made. */
  asOf?: number;
  simulated?: boolean;
  /** What could not be read or was left out, in sentences. */
  gaps: string[];
  notes: string[];
  /** Present while Fabric is still being read. */
  progress?: { done: number; total: number };
  cursor?: string;
  error?: string;
}

/** All that an exported page has. */
export type ViewReplies = { [Name in keyof ViewParts]?: ViewReply<ViewParts[Name]> };

/** The page reads a part as the MCP resource `<this>/<part>?<arguments>`. */
export const VIEW_DATA_URI = "equinix-fabric://view";
