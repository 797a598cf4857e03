/** What the clients, the person and Fabric saw in one schedule. The verdict rests on this alone. */
export interface History {
  changes: Change[];
  forms: Form[];
  writes: Write[];
  /** When a replica last had Fabric's answer to the dry run of each request body. */
  dryRuns: { rawBody: string; answeredAt: number }[];
  results: Result[];
  revokedAt: Map<string, number>;
  /** When the server acknowledged each cancellation, by the number of the call. */
  cancelledAt: Map<number, number>;
  databaseFaults: number;
}

export interface Change {
  kind: "create" | "update" | "plan";
  /** Creates with the same name are twins. */
  name: string;
  id: string;
  token: string;
  client: any;
  proposedAt: number;
}

export interface Form {
  change: Change;
  client: any;
  call: number;
  message: string;
  shownAt: number;
  /** Protocol 2026-07-28: the state to call again with. */
  state?: string;
  /** The 2025 revisions: answers the open request. */
  respond?: (answer: unknown) => void;
  answers: Answer[];
}

export interface Answer {
  accepts: boolean;
  givenAt: number;
  /** The name that the network under update had at that moment. */
  subjectName: string;
  /** When the server's result for this answer came back. */
  takenAt?: number;
}

export interface Write {
  /** As the simulator logged it. */
  request: any;
  at: number;
  applied: boolean;
  /** The requests that the journal held as it arrived. */
  journalled: unknown[];
}

export interface Result {
  startedAt: number;
  content: any;
}

export const emptyHistory = (): History => ({
  changes: [],
  forms: [],
  writes: [],
  dryRuns: [],
  results: [],
  revokedAt: new Map(),
  cancelledAt: new Map(),
  databaseFaults: 0,
});
