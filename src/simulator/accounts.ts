/** Every secret that the simulator makes up contains this text, so a leak can be found by searching for it. */
export const SECRET_MARKER = "NOT-A-REAL-SECRET";

export type AccountName = "admin" | "operator" | "viewer" | "other";

export interface Account {
  clientId: string;
  clientSecret: string;
  userName: string;
  description: string;
}

export const fakeSecret = (label: string): string => `${label}-${SECRET_MARKER}`;

const account = (name: AccountName, description: string): Account => ({
  clientId: `simulated-${name}`,
  clientSecret: fakeSecret(name),
  userName: `${name}@example.com`,
  description,
});

export const SIMULATED_ACCOUNTS: Record<AccountName, Account> = {
  admin: account("admin", "May do everything"),
  operator: account("operator", "May update, attach and run actions, but not create"),
  viewer: account("viewer", "May only read"),
  other: account("other", "An administrator of a second organisation, with its own estate and prices"),
};
