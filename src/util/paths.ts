export type Path = (string | number)[];

/** The steps of a path, however it is written: `/a/b/0`, `a.b.0` or `a.b[0]`. */
export const splitPath = (path: string): string[] => path.split(/[/.[\]]/).filter(Boolean);

export function pathText(path: readonly PropertyKey[]): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${String(step)}`))
    .join("");
}
