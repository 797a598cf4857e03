import type { Peer } from "./peer.ts";

export interface Run {
  seed: number;
  /** Absent without Equinix's API document, which the peer needs. */
  peer: Peer | undefined;
}

/** Measures one thing, and gives its Markdown blocks. */
export type Section = (run: Run) => Promise<string[]>;
