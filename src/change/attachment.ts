import { uncheckedCall } from "../fabric/call.ts";
import type { Call } from "../fabric/catalogue.ts";
import { isNotFound } from "../fabric/client/errors.ts";
import { readinessOf } from "../fabric/status.ts";
import type { Estate } from "../query/estate.ts";
import { isInForce, itemOf } from "../query/item.ts";
import { isListReply } from "../query/pager.ts";
import { quoted } from "../util/escape.ts";
import { isRecord, textAt } from "../util/json.ts";
import type { Compiled } from "./change-type.ts";
import { bodyFrom, type FieldMap, specFrom } from "./field-map.ts";
import { stillChanging } from "./fields.ts";
import { compared } from "./patch.ts";
import { detailsOf, type Subject } from "./subject.ts";

/** One resource's tie to another. `row` is Fabric's record of it, if there is one. */
export interface Attachment {
  thing: Subject;
  holder: Subject;
  row: unknown;
}

export const isAttached = (row: unknown) => isRecord(row) && isInForce(itemOf(row));

export async function attachmentAt(estate: Estate, read: Call): Promise<unknown> {
  const row = await estate.read(read).catch((error) => {
    if (!isNotFound(error)) throw error;
  });
  // In a plan, a read under something that does not exist yet gives an empty list.
  return isListReply(row) ? undefined : row;
}

function targetOf({ thing, holder, row }: Attachment) {
  const target = `${thing.words} on ${holder.words}`;
  if (readinessOf(itemOf(row)) === "changing") {
    const status = quoted(textAt(row, "attachmentStatus") ?? "");
    throw stillChanging(`The ${target} is still ${status}.`, "Wait until it has settled, then propose again.");
  }
  return { ...detailsOf(thing, holder), target };
}

/** `settings` maps the spec's fields onto the attachment's body, where it has one. */
export function attached(
  attachment: Attachment,
  call: Pick<Call, "operation" | "path">,
  settings?: { map: FieldMap; spec: unknown },
): Compiled {
  const was = isAttached(attachment.row);
  const { before, after } = compared(settings?.map ?? {}, settings?.spec, was ? attachment.row : undefined);
  return {
    ...targetOf(attachment),
    call: uncheckedCall({ ...call, body: settings && bodyFrom(settings.map, settings.spec) }),
    before: { attached: was, ...before },
    after: { attached: true, ...after },
  };
}

/** `settings` maps the fields of the attaching spec, whose values are lost with the attachment. */
export function detached(attachment: Attachment, call: Call, settings: FieldMap = {}): Compiled {
  const was = isAttached(attachment.row);
  return {
    ...targetOf(attachment),
    call,
    before: { attached: was, ...(was && specFrom(settings, attachment.row)) },
    after: { attached: false },
    effects: [
      `The request is a DELETE, but it only detaches: the ${attachment.thing.words} stays, and can be attached again.`,
    ],
  };
}
