import { randomBytes } from "node:crypto";

/** 256 random bits, safe in a URL or a cookie. */
export const randomSecret = () => randomBytes(32).toString("base64url");
