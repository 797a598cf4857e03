import { randomUUID } from "node:crypto";
import { type AccountName, fakeSecret, SIMULATED_ACCOUNTS } from "../accounts.ts";
import type { Reply } from "../errors.ts";
import { textAt } from "../json.ts";
import type { Clock } from "../state/clock.ts";

const ACCOUNT_NAMES: AccountName[] = ["admin", "operator", "viewer", "other"];

const LOCK_AFTER_FAILURES = 5;

/** The gateway answers for a bad token before Fabric sees the request, in a shape of its own. */
export const BAD_TOKEN: Reply = {
  status: 401,
  body: { fault: { faultstring: "The access token is not valid", detail: { errorcode: "invalid_access_token" } } },
};

const refuse = (code: string, message: string): Reply => ({
  status: 400,
  body: {
    error_domain: "oauth",
    error_title: message,
    error_code: code,
    developer_message: message,
    error_message: message,
  },
});

export class Tokens {
  readonly #issued = new Map<string, { account: AccountName; expiresAt: number }>();
  readonly #failuresInARow = new Map<AccountName, number>();
  readonly #disabled = new Set<AccountName>();

  constructor(
    private readonly clock: Clock,
    readonly lifeSeconds: number,
  ) {}

  issue(account: AccountName): string {
    const token = fakeSecret(randomUUID());
    this.#issued.set(token, { account, expiresAt: this.clock.now() + this.lifeSeconds * 1000 });
    return token;
  }

  expireAll(): void {
    this.#issued.clear();
  }

  disable(account: AccountName): void {
    this.#disabled.add(account);
  }

  isDisabled(account: AccountName): boolean {
    return this.#disabled.has(account);
  }

  /** The account behind an Authorization header. */
  holder(authorization = ""): AccountName | undefined {
    const token = this.#issued.get(/^Bearer (.+)$/i.exec(authorization)?.[1] ?? "");
    return token && token.expiresAt > this.clock.now() && !this.#disabled.has(token.account)
      ? token.account
      : undefined;
  }

  /** Answers the token endpoint. */
  grant(body: unknown): Reply {
    if (textAt(body, "/grant_type") !== "client_credentials") {
      return refuse("unsupported_grant", "Send a JSON body with grant_type client_credentials");
    }
    const invalid = refuse("invalid_client", "The client id or secret is not valid");
    const account = ACCOUNT_NAMES.find((name) => SIMULATED_ACCOUNTS[name].clientId === textAt(body, "/client_id"));
    if (!account || this.#disabled.has(account)) return invalid;
    const failures = this.#failuresInARow.get(account) ?? 0;
    if (failures >= LOCK_AFTER_FAILURES) return refuse("account_locked", "The user account is locked");
    const isRight = SIMULATED_ACCOUNTS[account].clientSecret === textAt(body, "/client_secret");
    this.#failuresInARow.set(account, isRight ? 0 : failures + 1);
    if (!isRight) return invalid;
    return {
      status: 200,
      body: {
        access_token: this.issue(account),
        token_type: "Bearer",
        user_name: SIMULATED_ACCOUNTS[account].userName,
        token_timeout: String(this.lifeSeconds),
      },
    };
  }
}
