import type { CompileContext } from "../change/change-type.ts";
import type { Call } from "../fabric/catalogue.ts";
import type { Account } from "../fabric/client/account.ts";
import type { Reader } from "../fabric/client/reader.ts";
import { openEstate } from "./index.ts";

interface Sources {
  account: Account;
  /** The account's reader or, in a plan, one that shows the planned state. */
  reader: Pick<Reader, "read">;
  readRaw(call: Call, signal: AbortSignal): ReturnType<CompileContext["readRaw"]>;
}

/** The reads that a change type is compiled with. */
export function compileContext(
  { account, reader, readRaw }: Sources,
  { projects, signal, now }: { projects: ReadonlySet<string> | undefined; signal: AbortSignal; now: number },
): CompileContext {
  return {
    estate: openEstate(reader, { projects, signal, now: () => account.now() }),
    readRaw: async (call) => readRaw(await account.reader.withTokenUuids(call, signal), signal),
    now,
  };
}
