import { raw } from "hono/html";
import type { Viewer } from "../layout.tsx";

/**
 * The only script of the site, on pages that have nothing to approve. It fetches the page again and swaps the parts
 * marked `data-live` that have changed. A part that holds the focus or selected text waits until the reader leaves it, and
 * what they are reading stays where it is on the screen.
 */
export const LIVE_SCRIPT = `
const offline = document.getElementById("offline");
const partsOf = (page) => [...page.querySelectorAll("[data-live]")];
const shown = new Map(partsOf(document).map((part) => [part.id, part.innerHTML]));
let latest = document;
const pauseMs = () => Number(latest.getElementById("offline")?.dataset.pause);
const isInUse = (part) =>
  part.matches(":focus-within") || (!getSelection().isCollapsed && getSelection().containsNode(part, true));

function placeOfReader() {
  const { top } = document.activeElement.getBoundingClientRect();
  if (document.activeElement !== document.body && top >= 0 && top < innerHeight) return document.activeElement;
  return document.elementFromPoint(innerWidth / 3, innerHeight / 2)?.closest("tr, .card");
}

function swap() {
  const place = scrollY > 0 && placeOfReader();
  const top = place && place.getBoundingClientRect().top;
  for (const fresh of latest === document ? [] : partsOf(latest)) {
    const part = document.getElementById(fresh.id);
    if (!part || shown.get(part.id) === fresh.innerHTML || isInUse(part)) continue;
    const unfolded = [...part.querySelectorAll("details")].map((fold) => fold.open);
    shown.set(part.id, fresh.innerHTML);
    part.replaceChildren(...fresh.cloneNode(true).childNodes);
    part.querySelectorAll("details").forEach((fold, index) => (fold.open = unfolded[index]));
  }
  if (place && place.isConnected) scrollBy(0, place.getBoundingClientRect().top - top);
}

async function refresh() {
  const reply = await fetch(location.href, { redirect: "error" }).catch(() => undefined);
  const text = reply?.ok && (await reply.text().catch(() => undefined));
  offline.hidden = Boolean(text);
  if (text) latest = new DOMParser().parseFromString(text, "text/html");
  document.title = latest.title;
  swap();
  if (pauseMs()) setTimeout(refreshWhenSeen, pauseMs());
}

function refreshWhenSeen() {
  if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true });
  else refresh();
}

for (const event of ["focusout", "selectionchange"]) document.addEventListener(event, () => setTimeout(swap, 200));
setTimeout(refreshWhenSeen, pauseMs());
`;

/** Keeps a page up to date. It stops once the page comes back without this. */
export function Live({ pauseMs, viewer }: { pauseMs: number | undefined; viewer: Viewer }) {
  if (!pauseMs) return null;
  // A local server comes back on another port, where this page cannot find it.
  const advice = viewer.changesPath
    ? "If your assistant was closed, nothing more is being sent: open it, and ask how this stands."
    : "It keeps trying.";
  return (
    <>
      <p id="offline" class="note warning" role="alert" data-pause={pauseMs} hidden>
        This page has lost touch with the server, so it may be out of date. {advice}
      </p>
      <noscript>
        <p class="soft">Reload this page to see how things stand now.</p>
      </noscript>
      <script>{raw(LIVE_SCRIPT)}</script>
    </>
  );
}
