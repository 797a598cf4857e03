import { createContext } from "preact";
import type { TrafficPart, ViewReplies, ViewReply } from "../data.ts";
import type { Drawn, EstateIndex } from "./estate-index.ts";
import type { Lens } from "./lens.ts";

/** What the page can ask of an MCP host. An exported page has none. */
export interface ViewHost {
  theme?: string;
  isFullScreen: boolean;
  need(part: "traffic" | "cost"): void;
  chartOf(id: string): ViewReply<TrafficPart> | undefined;
  refresh(): void;
  toggleFullScreen?(): void;
}

/** Which part of the estate the map shows. With neither a metro nor a hub, it is all of it. */
export interface MapPlace {
  metro?: string;
  /** The name of a provider or a network. */
  hub?: string;
  /** Chosen with the map's buttons. Otherwise the estate's size decides. */
  style?: "world" | "diagram";
}

interface Shared {
  estate: EstateIndex;
  replies: ViewReplies;
  host?: ViewHost;
  lens: Lens;
  /** The ids of one item, or of the connections in a bundle. */
  selected: string[];
  select(items: Drawn[]): void;
  go(place: MapPlace): void;
  setQuery(query: string): void;
}

export const ViewContext = createContext(undefined as unknown as Shared);
