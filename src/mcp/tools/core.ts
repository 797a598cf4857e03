import type { Tool } from "../tool.ts";
import { fabricGet, fabricSearch } from "./search.ts";

export const tools: Tool[] = [fabricSearch, fabricGet];
