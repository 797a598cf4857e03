import type { Peer } from "./peer.ts";

export interface Run {
  seed: number;
  /** Absent without Equinix's API document, which the peer needs. */
  peer: Peer | undefined;
  /** The rows of the `slow` section to measure. Default: all. */
  rows?: string[];
  /** Shrinks the `slow` section's estates and waits, to show that it runs. Its figures then mean nothing. */
  brief?: boolean;
}

/** Measures one thing, and gives its Markdown blocks. */
export type Section = (run: Run) => Promise<string[]>;
