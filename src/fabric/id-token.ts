import { textAt } from "../util/json.ts";

/** A person who signs in at an OpenID provider is its issuer and their subject there. An issuer holds no `#`. */
export const personAt = (issuer: string, subject: string) => `${issuer}#${subject}`;

export const isCompanyPerson = (person: string) => /^https?:\/\/.*#/.test(person);

/** Whom an id token names, or `undefined` if it is none. It checks no signature: Equinix's token service does that. */
export function personIn(idToken: string): string | undefined {
  try {
    const claims = JSON.parse(Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString());
    const [issuer, subject] = [textAt(claims, "iss"), textAt(claims, "sub")];
    return issuer && subject && personAt(issuer, subject);
  } catch {
    return undefined;
  }
}
