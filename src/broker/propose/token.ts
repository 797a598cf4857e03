import { randomBytes } from "node:crypto";
import { sha256 } from "../../util/hash.ts";

export const newToken = () => `chg-${randomBytes(16).toString("hex")}`;

/** One-way, so an id confirms nothing, yet a token still finds its journal entry when its proposal has gone. */
export const changeIdOf = (token: string) => `change-${sha256(`change id of ${token}`).slice(0, 16)}`;
