// Without braces, only what reads as a variable's name counts, since a real secret can start with `$` or `%`.
const NAME = String.raw`(?:[A-Z]{1,20}\d?(?:_[A-Z\d]+)*|[a-z]+(?:_[a-z]+)+)`;
const BRACED = String.raw`\$\{\{[^{}]*\}\}|\$\{[A-Za-z_][^{}]*\}|\{\{\s*[\w.:-]+\s*\}\}|\{(?:env|file):[^{}]+\}`;
const PLACEHOLDER = String.raw`(?:${BRACED}|\$[Ee]nv:\w+|\$\(${NAME}\)|\$${NAME}|%${NAME}%)`;

const WHOLE = new RegExp(`^${PLACEHOLDER}$`);
const IN_ADDRESS = new RegExp(String.raw`${BRACED}|^${PLACEHOLDER}[/\\]`);

/** Whether the text is a reference that a host or a shell was meant to fill in, such as `${TOKEN}` or `%TOKEN%`. */
export const isPlaceholder = (text: string) => WHOLE.test(text.trim());

/** Whether a path or a URL has such a reference as one of its parts. */
export const holdsPlaceholder = (text: string) => IN_ADDRESS.test(text);
