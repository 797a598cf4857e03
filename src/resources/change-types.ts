import { loadChangeTypes } from "./index.ts";

/** Importing this loads every change type. */
export const CHANGE_TYPES = await loadChangeTypes();
