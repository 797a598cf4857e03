import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { MapPart, ViewReplies } from "../data.ts";
import { titleOf } from "../wording.ts";
import { type MapPlace, ViewContext, type ViewHost } from "./context.ts";
import { CostList } from "./cost.tsx";
import { Details } from "./details.tsx";
import { type Drawn, indexOf, subsetOf } from "./estate-index.ts";
import { Findings } from "./findings.tsx";
import { number } from "./format.ts";
import { Gaps, Header } from "./header.tsx";
import { HEALTH, trafficLens } from "./lens.ts";
import { isWorld, MapPane, subsetAt } from "./map-pane.tsx";
import { ItemRow, Pending, Rows } from "./rows.tsx";
import { TrafficList } from "./traffic.tsx";
import "./page.css";
import "./map.css";

const TABS = { findings: Findings, traffic: TrafficList, cost: CostList };
type Tab = keyof typeof TABS;
const NOTHING: string[] = [];

interface Props {
  replies: ViewReplies;
  host?: ViewHost;
  firstTab?: Tab;
}

function Loaded({ map, replies, host, firstTab = "findings" }: Props & { map: MapPart }) {
  const [traffic, cost] = [replies.traffic?.part, replies.cost?.part];
  const estate = useMemo(() => indexOf(map, traffic, cost), [map, traffic, cost]);
  const [tab, setTab] = useState<Tab>(firstTab);
  const [query, setText] = useState("");
  const [place, setPlace] = useState<MapPlace>({});
  const [selected, setSelected] = useState(NOTHING);
  const search = useRef<HTMLInputElement>(null);
  const opener = useRef<Element | null>(null);

  const matches = useMemo(() => (query.trim() ? estate.search(query) : undefined), [estate, query]);
  const found = useMemo(() => (matches ? subsetOf(matches) : estate), [estate, matches]);
  const lens = useMemo(() => (tab === "traffic" && traffic ? trafficLens(estate) : HEALTH), [tab, estate]);
  const chosen = selected.flatMap((id) => estate.items.get(id) ?? []);

  function setQuery(text: string): void {
    setText(text);
    setPlace({});
    setSelected(NOTHING);
  }
  function openTab(name: Tab): void {
    setTab(name);
    setText("");
    setSelected(NOTHING);
  }
  /** Opens the details, and takes the map to where the item can be seen. */
  function select(items: Drawn[]): void {
    if (chosen.length === 0) opener.current = document.activeElement;
    setSelected(items.map(({ id }) => id));
    const [item, second] = items;
    if (!item || second) return;
    const holds = ({ links, nodes }: typeof found) =>
      links.some((link) => [link.id, link.a, link.z].includes(item.id)) || nodes.some(({ id }) => id === item.id);
    if (!isWorld(estate, found, place) && holds(subsetAt(estate, found, place))) return;
    if (!holds(found)) setText("");
    const metro = estate.homeOf(item);
    setPlace(metro ? { metro } : item.kind === "network" ? { hub: item.name } : { style: "diagram" });
  }
  /** Escape undoes one step: the details, then the place, then the search. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "/" && event.target !== search.current) search.current?.select();
    else if (event.key !== "Escape") return;
    else if (chosen.length) setSelected(NOTHING);
    else if (place.metro ?? place.hub) setPlace({});
    else setQuery("");
    event.preventDefault();
  }

  useLayoutEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  });
  useEffect(() => void (tab !== "findings" && host?.need(tab)));
  // Whatever had the focus may be gone: closed details give it back to their opener, and a new map takes it itself.
  useEffect(() => {
    if (
      document.activeElement !== document.body ||
      !document.hasFocus() ||
      !(opener.current || place.metro || place.hub)
    )
      return;
    const target = opener.current?.isConnected ? opener.current : document.querySelector(".frame svg");
    (target as HTMLElement | null)?.focus({ preventScroll: true });
    opener.current = null;
  }, [selected, place]);

  const Panel = TABS[tab];
  return (
    <ViewContext.Provider value={{ estate, replies, host, lens, selected, select, go: setPlace, setQuery }}>
      <Header showTraffic={() => openTab("traffic")} />
      <Gaps />
      <main>
        <aside aria-label="Lists">
          <input
            ref={search}
            type="search"
            aria-label="Search"
            placeholder="Search names, metros, projects  ( / )"
            value={query}
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
            onKeyDown={({ key }) => key === "Enter" && matches?.[0] && select([matches[0]])}
          />
          <nav class="tabs" aria-label="Lists">
            {(Object.keys(TABS) as Tab[]).map((name) => (
              <button key={name} type="button" aria-pressed={name === tab} onClick={() => openTab(name)}>
                {titleOf(name)}
              </button>
            ))}
          </nav>
          {chosen.length > 0 && <Details key={selected.join()} items={chosen} onClose={() => setSelected(NOTHING)} />}
          <div class="scroll" key={matches ? query : tab} hidden={chosen.length > 0}>
            {matches ? (
              <>
                <h2 class="heading" aria-live="polite">
                  {matches.length ? "Found" : "Nothing found"} <span>{number(matches.length)}</span>
                </h2>
                <Rows of={matches}>{(item) => <ItemRow item={item} />}</Rows>
              </>
            ) : (
              <Panel />
            )}
          </div>
        </aside>
        <MapPane found={found} place={place} />
      </main>
    </ViewContext.Provider>
  );
}

export function EstateView(props: Props) {
  const { map } = props.replies;
  return (
    <div class="view">
      {map?.part ? <Loaded {...props} map={map.part} /> : <Pending reply={map} what="the estate" />}
      {map?.error && props.host && (
        <p class="empty">
          <button type="button" onClick={props.host.refresh}>
            Try again
          </button>
        </p>
      )}
    </div>
  );
}
