import type { Call } from "../fabric/catalogue.ts";
import type { Reader } from "../fabric/reader.ts";

export interface EstateScope {
  /** The only projects whose data may be returned. Absent means all. */
  projects?: ReadonlySet<string>;
  signal?: AbortSignal;
}

/** One call's view of an account. */
export class Estate {
  readonly #reader: Reader;
  readonly scope: EstateScope;

  constructor(reader: Reader, scope: EstateScope = {}) {
    this.#reader = reader;
    this.scope = scope;
  }

  read(call: Call): Promise<unknown> {
    return this.#reader.read(call, this.scope.signal);
  }
}
