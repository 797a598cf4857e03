import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { ViewFinding } from "../data.ts";
import { worstFirst } from "../wording.ts";
import { ViewContext } from "./context.ts";
import type { Drawn } from "./estate-index.ts";
import { FindingNote } from "./findings.tsx";
import { counted, money, number, speed } from "./format.ts";
import { carriesTraffic } from "./lens.ts";
import { ItemRow, Rows, Whereabouts } from "./rows.tsx";
import { LinkTraffic, useTrafficOf } from "./traffic.tsx";

const notesOf = (findings: ViewFinding[]) =>
  findings.map((finding, index) => <FindingNote key={index} finding={finding} />);

function Related({ title, items }: { title: string; items: Drawn[] }) {
  if (items.length === 0) return null;
  return (
    <section>
      <h3 class="heading">
        {title} {items.length > 2 && <span>{number(items.length)}</span>}
      </h3>
      <Rows of={items}>{(item) => <ItemRow item={item} />}</Rows>
    </section>
  );
}

function TrafficSection({ item }: { item: Drawn }) {
  const traffic = useTrafficOf(item);
  const since = traffic.reply?.part?.since;
  return (
    <section>
      <h3 class="heading">
        Traffic{" "}
        {since && (
          <span>
            <bdi>{since}</bdi>
          </span>
        )}
      </h3>
      <LinkTraffic item={item} {...traffic} />
      {notesOf(traffic.findings.filter(({ kind }) => kind !== "unmeasured"))}
    </section>
  );
}

function Item({ item }: { item: Drawn }) {
  const { estate } = useContext(ViewContext);
  const price = estate.prices.get(item.id);
  const facts = {
    Bandwidth: item.mbps && speed(item.mbps),
    Project: item.project,
    "A month": price && money(price),
    // A provider's id is ours, and tells its metros apart.
    ID: item.id.includes(" ") ? undefined : item.id,
  };
  const isPartner = (other: { id: string; service?: number }) =>
    item.kind === "connection" && other.id !== item.id && other.service !== undefined && other.service === item.service;
  return (
    <>
      <p class="byline">
        <span class={`badge ${item.state ?? "unchecked"}`}>{item.status ?? "Not checked"}</span>{" "}
        <Whereabouts item={item} />
      </p>
      {notesOf(estate.findingsOf(item.id))}
      {carriesTraffic(item) && <TrafficSection item={item} />}
      <dl class="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            Boolean(value) && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  <bdi>{value}</bdi>
                </dd>
              </div>
            ),
        )}
      </dl>
      {item.kind === "connection" ? (
        <>
          <Related title={item.isSecondary ? "It backs up" : "Backed up by"} items={estate.links.filter(isPartner)} />
          <Related title="Ends" items={estate.endsOf(item)} />
        </>
      ) : (
        <Related title="Connections" items={estate.links.filter(({ a, z }) => a === item.id || z === item.id)} />
      )}
    </>
  );
}

function Frame({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  return (
    <section class="details scroll" aria-label="Details">
      <header>
        <h2 ref={heading} tabindex={-1}>
          <bdi>{title}</bdi>
        </h2>
        <button type="button" aria-label="Close the details" onClick={onClose}>
          ×
        </button>
      </header>
      {children}
    </section>
  );
}

/** One connection, port, router or provider, or the connections in a bundle. */
export function Details({ items, onClose }: { items: Drawn[]; onClose(): void }) {
  const [item] = items;
  if (item && items.length === 1)
    return (
      <Frame title={item.name} onClose={onClose}>
        <Item item={item} />
      </Frame>
    );
  return (
    <Frame title={counted(items.length, "connection")} onClose={onClose}>
      <Rows of={worstFirst(items)}>{(each) => <ItemRow item={each} />}</Rows>
    </Frame>
  );
}
