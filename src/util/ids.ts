import { sha256 } from "./hash.ts";

// Any hex in this shape: Fabric's ids do not all carry a UUID version.
export const UUID_SOURCE = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
const UUID = new RegExp(`^${UUID_SOURCE}$`);
export const ANY_UUID = new RegExp(UUID_SOURCE, "g");
export const HANDLE_SOURCE = "st-[0-9a-f]{20}";
const HANDLE = new RegExp(`^${HANDLE_SOURCE}$`);

export const isUuid = (text: string) => UUID.test(text);
export const isTokenHandle = (text: string) => HANDLE.test(text);

/** Stands for a service token, whose UUID is a credential. The same in every process, and one-way. */
export function tokenHandle(uuid: string): string {
  return `st-${sha256(`service token ${uuid.toLowerCase()}`).slice(0, 20)}`;
}
