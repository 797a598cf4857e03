import type { Finding } from "../insight/findings.ts";
import { ranked } from "../insight/report.ts";
import type { ViewFinding } from "./data.ts";

/** Worst first, as a tool lists them. A finding's ready-made proposal stays behind: the view changes nothing. */
export const findingsShown = (findings: Finding[]): ViewFinding[] =>
  ranked(findings).map(({ finding: { severity, kind, about, evidence = {}, next } }) => ({
    severity,
    kind,
    about: about.uuid,
    name: about.name ?? about.uuid,
    evidence,
    next,
  }));
