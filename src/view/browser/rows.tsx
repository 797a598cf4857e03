import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import type { ViewReply, ViewState } from "../data.ts";
import { titleOf } from "../wording.ts";
import { ViewContext } from "./context.ts";
import type { Drawn } from "./estate-index.ts";
import { number, speed } from "./format.ts";
import { SIGNS } from "./lens.ts";

const ROWS_AT_A_TIME = 50;

export function Dot({ tone }: { tone?: ViewState }) {
  return (
    <span class={`dot ${tone ?? "unchecked"}`} aria-hidden="true">
      {tone && SIGNS[tone]}
    </span>
  );
}

/** A long list, a few dozen rows at a time. */
export function Rows<Row>({ of, children }: { of: Row[]; children(row: Row): ComponentChildren }) {
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  return (
    <ul class="rows">
      {of.slice(0, shown).map((row, index) => (
        <li key={index}>{children(row)}</li>
      ))}
      {of.length > shown && (
        <li>
          <button type="button" class="more" onClick={() => setShown(shown + 4 * ROWS_AT_A_TIME)}>
            Show more ({number(of.length - shown)} left)
          </button>
        </li>
      )}
    </ul>
  );
}

/** Where something is, in a line. */
export function Whereabouts({ item }: { item: Drawn }) {
  const { estate } = useContext(ViewContext);
  if (item.kind !== "connection")
    return <bdi>{[titleOf(item.kind), item.ibx ?? item.metro].filter(Boolean).join(" in ")}</bdi>;
  const [a, z] = estate.endsOf(item);
  return (
    <>
      <bdi>{a.name}</bdi> → <bdi>{z.name}</bdi>
    </>
  );
}

export function ItemRow({ item }: { item: Drawn }) {
  const { lens, select } = useContext(ViewContext);
  const tone = lens.toneOf(item);
  return (
    <button type="button" class={`row ${tone}`} onClick={() => select([item])}>
      <Dot tone={tone} />
      <bdi class="name">{item.name}</bdi>
      <span class="side">{lens.statusOf(item)}</span>
      <small>
        <Whereabouts item={item} />
        {item.mbps ? ` · ${speed(item.mbps)}` : ""}
      </small>
    </button>
  );
}

/** Says why a part is not there, or not all there yet. */
export function Pending({ reply, what }: { reply?: ViewReply<unknown>; what: string }) {
  // Before the map has arrived there is no context, and only a host's page starts without its map.
  const shared = useContext(ViewContext);
  const isFile = shared && !shared.host;
  if (reply?.error)
    return (
      <p class="note danger" role="alert">
        {reply.error}
      </p>
    );
  if (!reply && isFile)
    return <p class="note neutral">This file has no {what}. An html export of fabric_draw_topology has everything.</p>;
  if (reply && !reply.progress) return null;
  const { done, total } = reply?.progress ?? {};
  return (
    <p class="note info" role="status">
      Reading {what} from Fabric. What has not arrived is unknown.
      {done ? <progress value={done} max={total} /> : <progress />}
    </p>
  );
}
