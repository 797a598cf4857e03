import { demand } from "../errors.ts";
import { at, isRow, type Row, textAt } from "../json.ts";

/** `/list[@.a.b=value]` names the items of a list whose `a.b` is that value. */
const ITEM_SELECTOR = /^(.+)\[@\.([\w.]+)=(.+)\]$/;

function change(row: Row, [field, ...rest]: string[], edit: (before: unknown) => unknown): Row {
  if (field === undefined) return row;
  const before = row[field];
  if (rest.length === 0) return { ...row, [field]: edit(before) };
  // A path through a list, as in /notifications/emails, means its first item.
  const [inner, ...others] = Array.isArray(before) ? before : [before];
  const changed = change(isRow(inner) ? inner : {}, rest, edit);
  return { ...row, [field]: Array.isArray(before) ? [changed, ...others] : changed };
}

function applyOne(row: Row, operation: unknown, allowed: string[]): Row {
  const op = textAt(operation, "/op");
  const value = at(operation, "/value");
  const fullPath = textAt(operation, "/path");
  const [, path = fullPath, selector, wanted] = ITEM_SELECTOR.exec(fullPath) ?? [];
  demand(allowed.includes(`${op} ${path}`), fullPath, `The operation ${op} is not supported on this path`);
  demand(op === "remove" || value !== undefined, fullPath, "A value is required");
  if (path === "") return isRow(value) ? { ...row, ...value } : row;

  return change(row, path.split("/").slice(1), (before) => {
    if (!Array.isArray(before)) return value;
    if (op === "add") return before.concat(value);
    if (op === "remove" && selector)
      return before.filter((item) => textAt(item, `/${selector.replaceAll(".", "/")}`) !== wanted);
    return value;
  });
}

/** A copy of the row after Fabric's flavour of JSON Patch. `allowed` holds pairs such as "replace /name". */
export const applyPatch = (row: Row, operations: unknown[], allowed: string[]): Row =>
  operations.reduce<Row>((next, operation) => applyOne(next, operation, allowed), row);

export const replacing = (...paths: string[]): string[] => paths.map((path) => `replace ${path}`);
