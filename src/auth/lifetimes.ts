import { isPublished } from "./published.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** How long each thing lasts, in milliseconds. */
export const LIFETIME = {
  code: MINUTE,
  accessToken: HOUR,
  /** How long a spent refresh token still works. Hosts send one twice when two of their calls find the hour over. */
  repeatedRefresh: 30_000,
  authorizationRequest: 30 * MINUTE,
  signIn: 30 * DAY,
  signInAttempts: HOUR,
  /** From its last approval. Nobody vouches for such a client's name, so the person is asked again sooner. */
  selfRegisteredGrant: 7 * DAY,
  idleGrant: 30 * DAY,
  grant: 90 * DAY,
  /** How long the consents page still lists a grant that is over. */
  endedGrant: 30 * DAY,
  unapprovedClient: 7 * DAY,
  // Hosts keep their registration, and few recover by themselves when it has gone.
  approvedClient: 365 * DAY,
};

export const inSeconds = (milliseconds: number) => Math.floor(milliseconds / 1000);

/** The longest that one approval lets this client in. */
export const approvalLifetime = (clientId: string) =>
  isPublished(clientId) ? LIFETIME.grant : LIFETIME.selfRegisteredGrant;

/** How long an approval of this client lasts, as the pages tell it to the person. */
export function lifetimeInWords(clientId: string): string {
  const longest = `${approvalLifetime(clientId) / DAY} days`;
  return isPublished(clientId)
    ? `Until you revoke it, it makes no call for ${LIFETIME.idleGrant / DAY} days, or ${longest} have passed.`
    : `${longest}, and then it must be approved again.`;
}
