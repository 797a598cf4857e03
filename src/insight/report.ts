import { type Result, Rows } from "../query/result.ts";
import { type WholeAnswer, wholeRecord } from "../query/whole-answer.ts";
import type { JsonRecord } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { type Finding, type InProject, type Named, rankOf, sample, shown, tally } from "./findings.ts";

// A first answer stays short. Whoever asks for more gets as much as fits.
const FINDINGS_LISTED = { first: 25, later: 500 };

// It sorts before every finding's rank, and the rank of a list's row after all of them.
const BEFORE_FINDINGS = "0";
const rankOfRow = (index: number) => `9${index.toString(36).padStart(4, "0")}`;

/** How a report differs from the usual in being cut into pages. */
export interface PageLayout {
  /** Fewer than usual on the first page, for findings that are long. */
  listedFirst?: number;
  /** Less than usual on every page. */
  mostBytes?: number;
  /** A list beside the findings. The first page has its first rows, and the rest follow the last finding. */
  list?: { field: string; rows: JsonRecord[]; listedFirst: number };
}

/** What a tool with findings returns. */
export class Report {
  readonly head: JsonRecord;
  readonly findings: Finding[];
  readonly layout: PageLayout;

  constructor(head: JsonRecord, findings: Finding[], layout: PageLayout = {}) {
    this.head = head;
    this.findings = findings;
    this.layout = layout;
  }
}

export interface UnreadPart {
  what: string;
  error: string;
  message: string;
  subject?: Named;
  /** The answer is whole without it. */
  leavesWhole?: boolean;
}

export const makesPartial = (unread: UnreadPart[]) => unread.some(({ leavesWhole }) => !leavesWhole);

export interface Progress {
  done: number;
  total: number;
}

/** A job's answer, or a preview of it, before it is cut into pages. */
export interface JobAnswer {
  head: JsonRecord;
  /** Worst first. Absent for a tool that has none to give. */
  findings?: { finding: Finding; rank: string; project?: string }[];
  layout?: PageLayout;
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
  const { findings, unread, notes, asOf, progress } = answer;
  const { listedFirst = FINDINGS_LISTED.first, mostBytes, list } = answer.layout ?? {};
  const { partial, ...head } = answer.head;
  const isPartial = Boolean(partial || progress || makesPartial(unread));
  const isDue = ({ rank }: { rank: string }) => rank > (after ?? "");
  const dueFindings = findings?.filter(isDue) ?? [];
  const dueRows = (list?.rows ?? [])
    .map((row, index) => ({ row, rank: rankOfRow(index) }))
    .slice(list?.listedFirst)
    .filter(isDue);
  const due = [...dueFindings, ...dueRows];
  // "Nothing found" would read as a clean bill of health when not everything has been looked at.
  const kinds = findings?.map(({ finding }) => finding.kind);
  const finding_counts = kinds && (kinds.length || !isPartial) ? tally(kinds) : undefined;
  const isListed = findings && (dueFindings.length > 0 || !(progress || (after && list)));
  const could_not_read = unread.length ? unreadShown(unread) : undefined;

  const count = after ? Math.min(due.length, FINDINGS_LISTED.later) : Math.min(dueFindings.length, listedFirst);
  function listShown(kept: number) {
    if (!list) return {};
    if (!after) return { [list.field]: sample(list.rows, list.listedFirst) };
    const rows = dueRows.slice(0, Math.max(0, kept - dueFindings.length)).map(({ row }) => row);
    return rows.length ? { [list.field]: rows } : {};
  }
  const render = (kept: number) => ({
    partial: isPartial || kept < due.length || undefined,
    progress,
    could_not_read,
    ...(after ? listShown(kept) : { ...head, ...listShown(kept), finding_counts }),
    findings: isListed ? dueFindings.slice(0, kept).map(({ finding, project }) => shown(finding, project)) : undefined,
    as_of: new Date(asOf).toISOString(),
    notes: notes.length ? notes : undefined,
    // While the job reads, a new finding can rank anywhere, so the next call starts where this one did.
    next_cursor: progress
      ? cursorAt(after)
      : kept < due.length
        ? cursorAt(due[kept - 1]?.rank ?? BEFORE_FINDINGS)
        : undefined,
  });
  return new Rows(count, render, mostBytes);
}

/** All of a finished job's answer. Its main list is the first of `rowsIn` that it has, or else its findings. */
export function wholeOfAnswer(answer: JobAnswer, rowsIn: string[] = []): WholeAnswer {
  const { list } = answer.layout ?? {};
  const layout = { listedFirst: Infinity, list: list && { ...list, listedFirst: list.rows.length } };
  const everything = pageOfAnswer({ ...answer, layout }, undefined, () => "");
  const whole = wholeRecord(everything, [...rowsIn, "findings"]);
  // A file with no findings still has a header.
  if (whole.list?.field === "findings" && whole.list.count === 0)
    whole.list.columns = ["severity", "kind", "uuid", "name"];
  return whole;
}
