/** What is kept of one page. */
export interface KeptPage<Kept> {
  offset: number;
  total: number | undefined;
  entries: [key: string, kept: Kept][];
}

/**
 * The start of a list, with no row missing. Rows that come or go move the later ones to other offsets, so offsets
 * cannot show that two pages leave no gap between them. A row that is on both does.
 */
export class PageChain<Kept> {
  readonly rows = new Map<string, Kept>();
  /** The largest total that Fabric gave. */
  total = 0;
  #last: KeptPage<Kept>;
  readonly #overlap: number;

  /** `overlap` is how many rows a page is asked to repeat from the one before. */
  constructor(first: KeptPage<Kept>, overlap: number) {
    this.#last = first;
    this.#overlap = overlap;
    this.#append(first);
  }

  get last(): KeptPage<Kept> {
    return this.#last;
  }

  /** Where the next page starts, if the list has not changed since the last one. */
  get nextOffset(): number {
    return this.#last.offset + this.#last.entries.length - this.#overlap;
  }

  /** Adds a page, unless rows may lie between the chain and it. */
  join(page: KeptPage<Kept>): boolean {
    // Pages that do not overlap have only an unchanged total to go by.
    const follows = this.#overlap === 0 && page.offset === this.nextOffset && page.total === this.#last.total;
    const joins = page.offset === 0 || follows || page.entries.some(([key]) => this.rows.has(key));
    if (joins) this.#append(page);
    return joins;
  }

  #append(page: KeptPage<Kept>): void {
    for (const [key, kept] of page.entries) this.rows.set(key, kept);
    this.total = Math.max(this.total, page.total ?? 0);
    this.#last = page;
  }
}
