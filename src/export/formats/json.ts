import { literal } from "../../util/escape.ts";
import { mainRows } from "../flat-rows.ts";
import type { ExportFormat } from "../format.ts";

/** One object, with each field of the head and each row on a line of its own. */
export const JSON_FORMAT: ExportFormat = {
  name: "json",
  extension: "json",
  mediaType: "application/json",
  async *write(source) {
    const answer = await source.answer();
    const { head, list } = answer;
    const fields = Object.entries(source.simulated ? { ...head, simulated: true } : head);
    const lines = fields.map(([name, value]) => `  ${literal(name)}: ${literal(value)}`);
    yield `{\n${[...lines, ...(list ? [`  ${literal(list.field)}: [`] : [])].join(",\n")}`;
    let separator = "";
    for (const row of list?.rows() ?? []) {
      yield `${separator}\n    ${literal(row)}`;
      separator = ",";
    }
    yield list ? "\n  ]\n}\n" : "\n}\n";
    return mainRows(answer).count;
  },
};
