// The types with which the compiler checks a field map against one of Fabric's bodies and against a spec.

/** The paths in a body, such as `/package/code`, six levels deep. `/0` stands for the entries of a list. */
export type BodyPath<T, Levels extends unknown[] = []> = Levels["length"] extends 6
  ? never
  : T extends readonly (infer Entry)[]
    ? `/0${BodyPath<Entry, [...Levels, 0]>}`
    : T extends object
      ? { [Key in keyof T & string]-?: `/${Key}` | `/${Key}${BodyPath<T[Key], [...Levels, 0]>}` }[keyof T & string]
      : never;

/** The fields of a spec, with dots for nested ones, such as `redundancy.group`. */
export type SpecField<T> = T extends readonly unknown[]
  ? never
  : string extends keyof T
    ? never
    : T extends object
      ? { [Key in keyof T & string]-?: Key | `${Key}.${SpecField<T[Key]>}` }[keyof T & string]
      : never;

export type DeepPartial<T> = T extends object ? { [Key in keyof T]?: DeepPartial<T[Key]> } : T;
