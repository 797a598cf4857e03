import { type Result, Rows } from "../query/result.ts";
import { type WholeAnswer, wholeRecord } from "../query/whole-answer.ts";
import type { JsonRecord } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { type Finding, type InProject, type Named, rankOf, sample, shown, tally } from "./findings.ts";

// A first answer stays short. Whoever asks for more gets as much as fits.
const FINDINGS_LISTED = { first: 25, later: 500 };

/** What a tool with findings returns. */
export class Report {
  readonly head: JsonRecord;
  readonly findings: Finding[];
  /** Fewer than usual on the first page, for findings that are long. */
  readonly listedFirst?: number;

  constructor(head: JsonRecord, findings: Finding[], listedFirst?: number) {
    this.listedFirst = listedFirst;
    this.head = head;
    this.findings = findings;
  }
}

export interface UnreadPart {
  what: string;
  error: string;
  message: string;
  subject?: Named;
}

export interface Progress {
  done: number;
  total: number;
}

/** A job's answer, or a preview of it, before it is cut into pages. */
export interface JobAnswer {
  head: JsonRecord;
  /** Worst first. Absent for a tool that has none to give. */
  findings?: { finding: Finding; rank: string; project?: string }[];
  listedFirst?: number;
  unread: UnreadPart[];
  notes: string[];
  asOf: number;
  /** Present while the job is still reading. */
  progress?: Progress;
}

export const ranked = (findings: Finding[], projectOf?: (about: InProject) => string | undefined) =>
  findings
    .map((finding) => ({ finding, rank: rankOf(finding), project: projectOf?.(finding.about) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));

export function unreadShown(unread: UnreadPart[]) {
  return [...groupBy(unread, ({ what, error }) => `${what} ${error}`).values()].map((group) => {
    const [{ what, error, message }] = group;
    const subjects = group.flatMap(({ subject }) => (subject ? [subject.name ?? subject.uuid] : []));
    return { what, error, message, of: subjects.length ? sample(subjects, 20) : undefined };
  });
}

/** The page of an answer that starts after the finding of rank `after`. What the answer lacks comes first. */
export function pageOfAnswer(
  answer: JobAnswer,
  after: string | undefined,
  cursorAt: (after?: string) => string,
): Result {
  const { findings, unread, notes, asOf, progress, listedFirst = FINDINGS_LISTED.first } = answer;
  const { partial, ...head } = answer.head;
  const isPartial = Boolean(partial || progress || unread.length);
  const due = findings?.filter(({ rank }) => rank > (after ?? "")) ?? [];
  // "Nothing found" would read as a clean bill of health when not everything has been looked at.
  const kinds = findings?.map(({ finding }) => finding.kind);
  const finding_counts = kinds && (kinds.length || !isPartial) ? tally(kinds) : undefined;
  const isListed = findings && (due.length > 0 || !progress);
  const could_not_read = unread.length ? unreadShown(unread) : undefined;

  return new Rows(Math.min(due.length, after ? FINDINGS_LISTED.later : listedFirst), (kept) => ({
    partial: isPartial || kept < due.length || undefined,
    progress,
    could_not_read,
    ...(after ? {} : { ...head, finding_counts }),
    findings: isListed ? due.slice(0, kept).map(({ finding, project }) => shown(finding, project)) : undefined,
    as_of: new Date(asOf).toISOString(),
    notes: notes.length ? notes : undefined,
    // While the job reads, a new finding can rank anywhere, so the next call starts where this one did.
    next_cursor: progress ? cursorAt(after) : kept < due.length ? cursorAt(due[kept - 1]?.rank) : undefined,
  }));
}

/** All of a finished job's answer. Its main list is the first of `rowsIn` that it has, or else its findings. */
export function wholeOfAnswer(answer: JobAnswer, rowsIn: string[] = []): WholeAnswer {
  const everything = pageOfAnswer({ ...answer, listedFirst: Number.POSITIVE_INFINITY }, undefined, () => "");
  const whole = wholeRecord(everything, [...rowsIn, "findings"]);
  // A file with no findings still has a header.
  if (whole.list?.field === "findings" && whole.list.count === 0)
    whole.list.columns = ["severity", "kind", "uuid", "name"];
  return whole;
}
