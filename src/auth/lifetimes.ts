const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** How long each thing lasts, in milliseconds. */
export const LIFETIME = {
  code: MINUTE,
  accessToken: HOUR,
  authorizationRequest: 30 * MINUTE,
  signIn: 30 * DAY,
  signInAttempts: HOUR,
  idleGrant: 30 * DAY,
  grant: 90 * DAY,
  /** How long the consents page still lists a grant that is over. */
  endedGrant: 30 * DAY,
  unapprovedClient: 7 * DAY,
  // Hosts keep their registration, and few recover by themselves when it has gone.
  approvedClient: 365 * DAY,
};

export const inSeconds = (milliseconds: number) => Math.floor(milliseconds / 1000);
