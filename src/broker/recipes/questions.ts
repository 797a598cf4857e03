import { Failure } from "../../util/failure.ts";

/** Something that a recipe cannot work out from the account. */
export interface OpenQuestion {
  /** The spec field that answers it. */
  field: string;
  question: string;
  candidates?: string[];
}

/** Asks for everything at once, so that the person is not asked one thing a turn. */
export function askAll(questions: OpenQuestion[]): void {
  if (questions.length === 0) return;
  throw new Failure("needs_answers", questions.map(({ question }) => question).join(" "), {
    next: "Ask the person, and propose again with their answers in these fields. Do not guess.",
    details: { questions },
  });
}
