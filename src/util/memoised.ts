const MOST_NAMES = 5000;
const LONGEST_NAME = 100;

/** Keeps what `compute` gives for each field name. Names can come from outside, so only so many are kept. */
export function memoised<Value extends object | string>(compute: (name: string) => Value): (name: string) => Value {
  const known = new Map<string, Value>();
  return (name) => {
    const kept = known.get(name);
    if (kept !== undefined) return kept;
    const value = compute(name);
    if (known.size < MOST_NAMES && name.length <= LONGEST_NAME) known.set(name, value);
    return value;
  };
}
