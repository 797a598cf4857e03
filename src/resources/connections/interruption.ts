import { type ChangeDetails, named } from "../../change/subject.ts";
import type { Family } from "../../util/prefixes.ts";
import { type Connection, refOf } from "./model.ts";

/** For a change that can stop a connection, or with `family` one of its BGP sessions, for a while. */
export function interruption(connection: Connection, until: string, family?: Family): ChangeDetails {
  return {
    effects: [`Traffic on ${named("connection", connection)} can be interrupted until ${until}.`],
    alters: [{ kind: "interrupt", connection: refOf(connection), family, until }],
  };
}
