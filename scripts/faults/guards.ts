/** Given the code under a guard's mark (see marks.ts), what stands there without the guard. It names no variable. */
type Removal = (code: string) => string;

export interface Guard {
  /** As in its mark in the source: `// Guard: <name>.` */
  name: string;
  removal: Removal;
  /** The marks of guards that back this one up, so that taking it out alone changes nothing that can be seen. */
  backedBy?: Record<string, Removal>;
  /** Its window is so narrow that the stall cases are run for it, and not the random schedules. */
  narrow?: true;
  /** The model has only networks and one set of settings, so a case of this name in rechecks.test.ts is run instead. */
  ownCase?: true;
  /** The start of the invariant that must break, or of each that may. Empty where any of several may be the first. */
  breaks: string | string[];
}

export const removalsOf = ({ name, removal, backedBy }: Guard) => ({ [name]: removal, ...backedBy });

const dropped: Removal = () => "";
const alwaysTrue: Removal = () => "true";
const alwaysFalse: Removal = () => "false";

const ACCEPTANCE = "no write without an acceptance";
const SHOWN = "what is sent was shown";
const JOURNALLED = "every write is in the journal";
const UNTRUE = "executed: false is true";

const LATE_CLAIM = "a claim that lands after the question lapsed is void";
const NONCE = "an answer carries its question's nonce";
const CONDITIONAL_MOVE = "each move is conditional";

const recheck = (name: string, removal: Removal): Guard => ({
  name,
  removal,
  ownCase: true,
  breaks: "a change that fails a recheck is not sent",
});

export const GUARDS: Guard[] = [
  { name: "only an acceptance goes ahead", removal: alwaysTrue, breaks: ACCEPTANCE },
  { name: "an acceptance needs a yes in the form", removal: alwaysTrue, breaks: ACCEPTANCE },
  { name: "a client without forms executes nothing", removal: alwaysTrue, breaks: SHOWN },
  // A forged answer can also come before any form has been shown.
  { name: NONCE, removal: dropped, breaks: [ACCEPTANCE, SHOWN] },
  { name: "a token belongs to one grant", removal: dropped, breaks: ACCEPTANCE },
  {
    name: "a late answer is not taken",
    removal: alwaysFalse,
    backedBy: { [LATE_CLAIM]: alwaysFalse },
    // The write is made without a timely acceptance, or after a result said that nothing was sent.
    breaks: [ACCEPTANCE, UNTRUE],
  },
  { name: "a proposal can expire during the form", removal: alwaysFalse, breaks: ACCEPTANCE },
  { name: "a cancellation reaches the other replica", removal: dropped, breaks: ACCEPTANCE },
  { name: "the grant is checked just before sending", removal: dropped, breaks: ACCEPTANCE },
  { name: "a resource that has changed stops an update", removal: alwaysTrue, breaks: ACCEPTANCE },
  { name: CONDITIONAL_MOVE, removal: dropped, breaks: "a token asks once" },
  {
    name: "a question takes one answer",
    removal: alwaysTrue,
    backedBy: {
      [NONCE]: dropped,
      // Only the claim loses its condition.
      [CONDITIONAL_MOVE]: (where) =>
        `.$call((update) => update.compile().parameters.includes("sending") ? update : update${where})`,
      "the primary key allows one entry a change": (values) => `${values}.onConflict((on) => on.doNothing())`,
    },
    breaks: "",
  },
  {
    name: "a write is not retried, bar one replay after a 401",
    removal: (code) => code.replace("=== 401", ">= 401"),
    breaks: "at most one write an acceptance",
  },
  { name: "the form shows every field", removal: (fields) => `${fields}.slice(1)`, breaks: SHOWN },
  { name: "a dry run says that it is one", removal: (call) => `{ ...${call}, query: {} }`, breaks: SHOWN },
  { name: "nothing is sent if the journal fails", removal: () => "return [];", breaks: JOURNALLED },
  {
    name: "a duplicate that no form showed stops the write",
    removal: alwaysFalse,
    narrow: true,
    breaks: "a twin is shown",
  },
  {
    name: "the look for duplicates and the entry are one step",
    removal: (code) => code.replace(/^(.*?)\.exclusively\(/, "((_, work) => work($1.db))("),
    narrow: true,
    breaks: "a twin is shown",
  },
  {
    name: "a duplicate that the journal reports is not sent",
    removal: alwaysFalse,
    narrow: true,
    breaks: "a twin is shown",
  },
  { name: "a 5xx is not a refusal", removal: (code) => code.replace("< 500", "< 600"), breaks: JOURNALLED },
  { name: "a reset is not a refusal", removal: alwaysFalse, breaks: JOURNALLED },
  { name: "the journal has the last word on a change", removal: () => "undefined", breaks: UNTRUE },
  { name: "a lapsed lease sends nothing", removal: alwaysFalse, narrow: true, breaks: UNTRUE },
  { name: LATE_CLAIM, removal: alwaysFalse, narrow: true, breaks: UNTRUE },
  { name: "an entry that lands after the lease lapsed is not sent", removal: alwaysTrue, narrow: true, breaks: UNTRUE },
  { name: "a plan whose claim lapsed does not start", removal: alwaysFalse, narrow: true, breaks: UNTRUE },
  { name: "a plan that was reported as stopped cannot renew", removal: alwaysTrue, narrow: true, breaks: UNTRUE },
  {
    name: "a proposal's lease is judged as of the read",
    removal: (code) => code.replace(/\(\w+\)$/, "(Date.now())"),
    narrow: true,
    breaks: UNTRUE,
  },
  { name: "a plan stops at its first failure", removal: alwaysFalse, breaks: "a plan stops" },
  recheck("a change that has become riskier is not sent", dropped),
  recheck("a plan's step that has become riskier is not sent", dropped),
  recheck("a warning that was not shown stops a change", alwaysFalse),
  recheck("a request that would now differ is not sent", alwaysTrue),
  recheck("the level is checked again", (access) => `{ ...(${access}), level: "fabricManager" }`),
  recheck("the cost limit is checked again", dropped),
  recheck("the project list and the term limit are checked again", (setting) => `{ ...${setting}, rails: {} }`),
  recheck("a call that is cancelled before its write sends nothing", dropped),
  recheck("a call that is cancelled before its plan starts sends nothing", dropped),
  recheck("a server that is stopping sends nothing", dropped),
];
