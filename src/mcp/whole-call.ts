// A read-only tool that is run to its end for a format. `fabric_export` and the `call` command both come through here.
import type { ExportFormat } from "../export/format.ts";
import type { WatchedSource } from "../export/save.ts";
import type { Job } from "../insight/job.ts";
import { unreadShown } from "../insight/report.ts";
import { badArgument } from "../query/columns.ts";
import { type Extent, wholeRecord } from "../query/whole-answer.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import { once } from "../util/once.ts";
import { accessToTool } from "./enabled-tools.ts";
import { isExportable } from "./exportable-tools.ts";
import { declarationOf, enabledToolNamed } from "./load-tool.ts";
import { parseArguments } from "./parse-arguments.ts";
import { insightServicesOf } from "./run-as-job.ts";
import type { ListedTool, Tool, ToolCaller, WholeRun } from "./tool.ts";
import { LISTING } from "./tool-list.ts";

type Offer = Pick<ToolCaller, "access" | "enabledTools">;

export function exportableToolNamed(name: string, { access, enabledTools: tools }: Offer): ListedTool {
  if (accessToTool(name).length === 0) {
    const names = [...tools.values()].filter(isExportable).map(({ definition }) => definition.name);
    throw badArgument(`There is no tool ${quoted(name)}.${didYouMean(name, names)}`, "Name a read-only tool.");
  }
  if (!LISTING.some((listed) => listed.definition.name === name && isExportable(listed)))
    throw new Failure("not_a_read", `${name} is not one of the tools that only read Fabric.`, {
      next: "Name a search, a read or an insight tool.",
    });
  return enabledToolNamed(name, { access, tools });
}

/** For a tool whose one result is already its whole answer. */
function inOneCall(tool: Tool, input: JsonRecord, caller: ToolCaller): WholeRun {
  return {
    isAboutOne: true,
    async read({ estate, signal }) {
      const context = { ...caller, estate, signal, msLeft: () => Number.POSITIVE_INFINITY, progress() {} };
      return wholeRecord((await tool.run(input, context)) as JsonRecord);
    },
  };
}

/** Checks a request without reading anything. The result gives what a job needs to carry it out for a caller. */
export async function checkWholeCall(
  name: string,
  given: JsonRecord,
  format: Pick<ExportFormat, "unsuitedTo">,
  offer: Offer,
) {
  const listed = exportableToolNamed(name, offer);
  const tool = await declarationOf(listed, offer.access);
  const input = parseArguments(tool, listed.definition.inputSchema, given);
  if (input.cursor !== undefined)
    throw badArgument(`${name} is run from its first row to its last, so its arguments take no cursor.`);
  const unsuited = format.unsuitedTo?.({ tool: name, input });
  if (unsuited) throw badArgument(unsuited);

  function forCaller(caller: ToolCaller, extent: Extent) {
    const { fresh = false, isAboutOne, read } = tool.whole?.(input, caller) ?? inOneCall(tool, input, caller);
    function sourceIn(job: Job): WatchedSource {
      let head: JsonRecord = {};
      const answer = once(async () => {
        const whole = await read(job, extent);
        head = whole.head;
        return whole;
      });
      return {
        tool: name,
        input,
        job,
        answer,
        head: () => head,
        services: insightServicesOf(caller),
        couldNotRead: () => unreadShown(job.surroundings.record.unread),
        simulated: caller.simulated,
      };
    }
    return { fresh, isAboutOne, isForFile: true, sourceIn };
  }
  return { input, forCaller };
}
