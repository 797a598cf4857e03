/** Reads each request back out of a form's text, as a careful person would. */
export function requestsIn(message: string): { method: string; path: string; body: any }[] {
  const blocks = message
    .split("\n\n")
    .filter((block) => /^(Step \d+ \([\w-]+\): )?Exactly what will be sent:/.test(block));
  return blocks.map((block) => {
    const [address, ...fields] = block
      .split("\n")
      .slice(1)
      .map((line) => line.slice(2));
    const root: any = {};
    for (const field of fields.filter((line) => !line.startsWith("If-Match"))) {
      const [name, value] = [field.slice(0, field.indexOf(" = ")), field.slice(field.indexOf(" = ") + 3)];
      const path = ["body", ...(name === "body" ? [] : name.match(/\[\d+\]|[^.[]+/g)!)].map((step) =>
        step.startsWith("[") ? Number(step.slice(1, -1)) : step,
      );
      let holder = root;
      for (const [index, step] of path.slice(0, -1).entries()) {
        holder[step] ??= typeof path[index + 1] === "number" ? [] : {};
        holder = holder[step];
      }
      holder[path.at(-1)!] = value === "<kept>" ? value : JSON.parse(value);
    }
    const [method, path] = address.split(" ");
    return { method, path, body: root.body };
  });
}
