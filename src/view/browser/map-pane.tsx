import { useContext, useMemo } from "preact/hooks";
import type { ViewNode } from "../data.ts";
import { type MapPlace, ViewContext } from "./context.ts";
import { Diagram } from "./diagram.tsx";
import { MOST_NAMED } from "./diagram-layout.ts";
import { type EstateIndex, isHub, type Subset } from "./estate-index.ts";
import { number } from "./format.ts";
import { tonesIn } from "./lens.ts";
import { Dot } from "./rows.tsx";
import { useSize } from "./use-size.ts";
import { World } from "./world.tsx";

export function subsetAt(estate: EstateIndex, all: Subset, { metro, hub }: MapPlace): Subset {
  if (metro === undefined && hub === undefined) return all;
  const isThere = (node: ViewNode) => (hub === undefined ? node.metro === metro : isHub(node) && node.name === hub);
  return { links: all.links.filter((link) => estate.endsOf(link).some(isThere)), nodes: all.nodes.filter(isThere) };
}

export function isWorld(estate: EstateIndex, { links }: Subset, { metro, hub, style }: MapPlace): boolean {
  if (metro !== undefined || hub !== undefined) return false;
  return style ? style === "world" : links.length > MOST_NAMED && estate.metros.length > 1;
}

/** `found` is what the search leaves of the estate. */
export function MapPane({ found, place }: { found: Subset; place: MapPlace }) {
  const { estate, lens, go } = useContext(ViewContext);
  const [frame, size] = useSize();
  const subset = useMemo(() => subsetAt(estate, found, place), [estate, found, place]);
  const { metro, hub } = place;
  const title = hub ?? (metro && (estate.metroOf(metro)?.name ?? metro));
  const showsWorld = isWorld(estate, found, place);
  return (
    <section class="map" aria-label="Map">
      <div class="bar">
        <nav aria-label="What the map shows">
          <button type="button" aria-pressed={showsWorld} onClick={() => go({ style: "world" })}>
            World
          </button>
          <button type="button" aria-pressed={!showsWorld && !title} onClick={() => go({ style: "diagram" })}>
            Diagram
          </button>
          {title && (
            <h2>
              <bdi>{title}</bdi>
            </h2>
          )}
        </nav>
      </div>
      <div class="frame" ref={frame}>
        {size &&
          (showsWorld ? <World subset={subset} size={size} /> : <Diagram subset={subset} metro={metro} size={size} />)}
      </div>
      <ul class="legend" aria-label="On this map">
        {tonesIn([...subset.links, ...subset.nodes], lens).map(({ state, count }) => (
          <li key={state}>
            <Dot tone={state} /> {number(count)} {lens.names[state]}
          </li>
        ))}
      </ul>
    </section>
  );
}
