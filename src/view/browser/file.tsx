// The exported page, which has its data inside.
import { render } from "preact";
import type { ViewReplies } from "../data.ts";
import { EstateView } from "./estate-view.tsx";

const replies: ViewReplies = JSON.parse(document.getElementById("replies")?.textContent ?? "{}");
// A file with one part beside the map was exported for that part.
const firstTab = !replies.traffic === !replies.cost ? "findings" : replies.traffic ? "traffic" : "cost";
render(<EstateView replies={replies} firstTab={firstTab} />, document.body.appendChild(document.createElement("div")));
