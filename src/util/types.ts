export type KeysOf<T> = T extends unknown ? keyof T : never;

/** The field of whichever members of a union have it. */
export type FieldOf<T, Key> = T extends unknown ? (Key extends keyof T ? NonNullable<T[Key]> : never) : never;

export type EntryOf<T> = T extends readonly (infer Entry)[] ? Entry : never;

/**
 * `Given`, with `never` for each field that `Allowed` lacks, at any depth. TypeScript looks for unknown fields only in
 * an object literal that is passed on at once, and not in one that was built first.
 */
export type NoUnknownFields<Given, Allowed> = unknown extends Allowed
  ? Given
  : Given extends readonly (infer Entry)[]
    ? readonly NoUnknownFields<Entry, EntryOf<Allowed>>[]
    : Given extends object
      ? {
          [Key in keyof Given]: Key extends KeysOf<Allowed>
            ? NoUnknownFields<Given[Key], FieldOf<Allowed, Key>>
            : never;
        }
      : Given;

/** The paths to the fields of `T`, such as `/metros/code`, six levels deep. A path goes on into a list's entries. */
export type PathThroughLists<T, Levels extends unknown[] = []> = Levels["length"] extends 6
  ? never
  : T extends readonly (infer Entry)[]
    ? PathThroughLists<Entry, Levels>
    : T extends object
      ? {
          [Key in keyof T & string]-?: `/${Key}` | `/${Key}${PathThroughLists<NonNullable<T[Key]>, [...Levels, 0]>}`;
        }[keyof T & string]
      : never;
