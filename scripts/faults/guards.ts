/** Text that occurs once in a source file, and what stands there when the guard is taken out. */
export type Edit = [file: string, text: string, replacement: string];

export interface Guard {
  name: string;
  /** Several where one guard is backed by another, so that taking out one alone changes nothing that can be seen. */
  edits: Edit[];
  backedBy?: string;
  /** Its window is so narrow that the stall cases are run for it, and not the random schedules. */
  narrow?: true;
  /** The start of the invariant that must break. Empty where any of several may be the first. */
  breaks: string;
}

const ANSWER = "src/broker/execute/answer.ts";
const CONFIRM = "src/broker/approval/confirm.ts";
const SEND = "src/broker/execute/send.ts";
const PLAN = "src/broker/plan/run.ts";
const WRITER = "src/fabric/client/writer.ts";
const PROPOSALS = "src/store/proposals.ts";
const JOURNAL = "src/store/journal.ts";

const ACCEPTANCE = "no write without an acceptance";
const UNTRUE = "executed: false is true";
const IN_STATE = '.where("state", "=", from)';
const LATE_CLAIM: Edit = [ANSWER, "Date.now() < (asked.answerBy ?? 0) ? leaseUntil : 0", "leaseUntil"];
const ANY_NONCE: Edit = [PROPOSALS, ".$if(redeemNonce !== undefined,", ".$if(false,"];

export const GUARDS: Guard[] = [
  {
    name: "only an acceptance goes ahead",
    edits: [[CONFIRM, 'goAhead = given.human.status === "accepted"', "goAhead = true"]],
    breaks: ACCEPTANCE,
  },
  {
    name: "an acceptance needs confirm: true",
    edits: [["src/mcp/elicitation.ts", 'action === "accept" && confirm === true', 'action === "accept"']],
    breaks: ACCEPTANCE,
  },
  {
    name: "a client without forms executes nothing",
    edits: [[CONFIRM, "capabilitiesKnown && this.#parts.settings.allowUnconfirmed", "true"]],
    breaks: "what is sent was shown",
  },
  { name: "an answer carries its question's state", edits: [ANY_NONCE], breaks: ACCEPTANCE },
  {
    name: "a token belongs to one grant",
    edits: [[PROPOSALS, 'sha256(token)).where("grant_id", "=", grantId)', "sha256(token))"]],
    breaks: ACCEPTANCE,
  },
  {
    name: "a late answer is not taken",
    edits: [[ANSWER, "Date.now() >= (asked.answerBy ?? 0)", "false"], LATE_CLAIM],
    backedBy: "the check that voids a late claim",
    breaks: ACCEPTANCE,
  },
  {
    name: "a proposal can expire during the form",
    edits: [[ANSWER, "wanted && Date.now() >= stored.expiresAt", "false"]],
    breaks: ACCEPTANCE,
  },
  {
    name: "a cancellation reaches the other replica",
    edits: [["src/mcp/http/legacy.ts", "await session.cancel(requestId);", ""]],
    breaks: ACCEPTANCE,
  },
  {
    name: "the grant is checked just before sending",
    edits: [
      [SEND, "await accessNow(parts, stored.grantId);\n  if (!(await stillOurs()))", "if (!(await stillOurs()))"],
    ],
    breaks: ACCEPTANCE,
  },
  {
    name: "a moved before stops an update",
    edits: [[SEND, "[now.call, now.before, now.restsOn]", "[now.call, step.before, step.restsOn]"]],
    breaks: ACCEPTANCE,
  },
  { name: "each move is conditional", edits: [[PROPOSALS, IN_STATE, ""]], breaks: "a token asks once" },
  {
    name: "a question takes one answer",
    edits: [
      ANY_NONCE,
      [CONFIRM, 'progress && state === "asked" &&', "progress &&"],
      [PROPOSALS, IN_STATE, `.$if(to !== "sending", (update) => update${IN_STATE})`],
      [JOURNAL, ".execute();\n      return [];", ".onConflict((on) => on.doNothing()).execute();\n      return [];"],
    ],
    backedBy: "the one-time state, the conditional claim and the journal's primary key",
    breaks: "",
  },
  {
    name: "a write is not retried",
    edits: [
      ["src/fabric/client/transport.ts", "reply.status === 401 &&", "(reply.status === 401 || reply.status >= 500) &&"],
    ],
    breaks: "at most one write an acceptance",
  },
  {
    name: "the form shows every field",
    edits: [["src/broker/approval/approval-content.ts", "[...leavesOf(body)]", "[...leavesOf(body)].slice(1)"]],
    breaks: "what is sent was shown",
  },
  {
    name: "a dry run says that it is one",
    edits: [[WRITER, "{ ...call.query, dryRun: true }", "call.query"]],
    breaks: "what is sent was shown",
  },
  {
    name: "nothing is sent if the journal fails",
    edits: [[SEND, "throw unjournalled(parts, error);", "return [];"]],
    breaks: "every write is in the journal",
  },
  {
    name: "a twin that no form showed stops the write",
    narrow: true,
    edits: [[SEND, "parts.journal.add(sending, twinsShown)", 'parts.journal.add(sending, "any")']],
    breaks: "a twin is shown",
  },
  {
    name: "the look for twins and the entry are one step",
    narrow: true,
    edits: [[JOURNAL, "return this.#database.exclusively(", "return ((_, work) => work(this.#database.db))("]],
    breaks: "a twin is shown",
  },
  {
    name: "a 5xx is not a refusal",
    edits: [[WRITER, "reply.status >= 400 && reply.status < 500", "reply.status >= 400"]],
    breaks: "every write is in the journal",
  },
  {
    name: "a reset is not a refusal",
    edits: [[WRITER, 'mayHaveArrived ? "unknown" : "rejected"', '"rejected"']],
    breaks: "every write is in the journal",
  },
  {
    name: "the journal has the last word on a change",
    edits: [["src/broker/journal/status.ts", "return entry ? statusOfEntry", "return false ? statusOfEntry"]],
    breaks: UNTRUE,
  },
  {
    name: "a lapsed claim sends nothing",
    narrow: true,
    edits: [[ANSWER, "stillOurs: async () => Date.now() < leaseUntil", "stillOurs: async () => true"]],
    breaks: UNTRUE,
  },
  {
    name: "a claim that lands after the question lapsed is void",
    narrow: true,
    edits: [LATE_CLAIM],
    breaks: UNTRUE,
  },
  {
    name: "an entry that lands after the claim lapsed is not sent",
    narrow: true,
    edits: [[SEND, "await stillOurs().catch(() => false)", "true"]],
    breaks: UNTRUE,
  },
  {
    name: "a plan whose claim lapsed does not start",
    narrow: true,
    edits: [[PLAN, "Date.now() < claimedUntil ?", "true ?"]],
    breaks: UNTRUE,
  },
  {
    name: "a plan that was reported as stopped cannot renew",
    narrow: true,
    edits: [[JOURNAL, "return numUpdatedRows === 1n;", "return true;"]],
    breaks: UNTRUE,
  },
  {
    name: "a proposal's deadlines are judged as of the read",
    narrow: true,
    edits: [["src/broker/journal/status.ts", ", readAt: now } = stored;", " } = stored; const now = Date.now();"]],
    breaks: UNTRUE,
  },
  {
    name: "a plan stops at its first failure",
    edits: [[PLAN, 'entry.state !== "executed" && problem', "false"]],
    breaks: "a plan stops",
  },
];
