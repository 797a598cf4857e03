import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/env-file.ts";
import { createEnvFile } from "../../src/cli/install/settings-file.ts";
import { scratchDir } from "../support/harness.ts";

const SECRET = "EQUINIX_API_CLIENTSECRET";
const CLEAN = `# Production\n${SECRET}=hunter2\n\nEQUINIX_MCP_MAX_MONTHLY_COST=2000 USD\n`;

function saved(content: string | Buffer): string {
  const path = join(scratchDir(), "settings.env");
  writeFileSync(path, content);
  return path;
}

test.each<[string, string | Buffer]>([
  ["as it is", CLEAN],
  ["with a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["as UTF-16, from PowerShell", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["with a Windows-1252 comment", Buffer.from(`# São Paulo\n${CLEAN}`, "latin1")],
  ["with export, indents and spaces", CLEAN.replace(/^(\w+)=(.*)/gm, "  export $1 = $2  ")],
  ["with quotes and comments", CLEAN.replace(/=(.*)/g, '="$1" # note')],
  ["with comments after bare values", CLEAN.replace(/=(.*)/g, "=$1\t# note")],
  ["with a blank to fill in left above", `${SECRET}=\n${CLEAN}${CLEAN}`],
])("a file saved %s reads the same", (_, content) => {
  expect(readEnvFile(saved(content))).toEqual({ [SECRET]: "hunter2", EQUINIX_MCP_MAX_MONTHLY_COST: "2000 USD" });
});

test.each([
  ["ab#cd", "ab#cd"],
  ["#abcd", "#abcd"],
  ["ab'c\"d", "ab'c\"d"],
  ["'ab #c\"d'", 'ab #c"d'],
  ['"ab\\ncd"', "ab\\ncd"],
  ["ab$cd==", "ab$cd=="],
])("the secret %s is whole", (written, value) => {
  expect(readEnvFile(saved(`${SECRET}=${written}`))[SECRET]).toBe(value);
});

test.each([
  ["EQUINIX_MCP_PROJECTS hunter2", "expected NAME=value"],
  ["EQUINIX_MCP_PROJECTS: hunter2", "expected NAME=value"],
  ["hunter2", "expected NAME=value"],
  [`$env:${SECRET}="hunter2"`, "expected NAME=value"],
  [`${SECRET}="hunter2`, "quotes do not match"],
  [`${SECRET}="hunter2"#x"`, "quotes do not match"],
  [`${SECRET}=“hunter2”`, "quotes do not match"],
  [`${SECRET}=hunter2 #x`, "Put the secret in quotes"],
  [`${SECRET}=hunter2\u200b`, "invisible character"],
  [`${SECRET}=$(pass hunter2)`, "not expanded"],
  [`${SECRET}=hunter2EQUINIX_MCP_PROJECTS=1`, "two settings"],
  ["EQUINIX_MCP_LEVEL=hunter2", "another value"],
  ["EQUINX_MCP_PROJECTS=hunter2", "Did you mean EQUINIX_MCP_PROJECTS?"],
  ["EQUINIX_PROJECTS=hunter2", "Did you mean EQUINIX_MCP_PROJECTS?"],
])("%s is refused by its line, without its value", (line, problem) => {
  const read = () => readEnvFile(saved(`EQUINIX_MCP_LEVEL=fabricViewer\n\n${line}\n`));
  expect(read).toThrow(problem);
  expect(read).toThrow(/^(?!.*hunter2).*\nline 3: /s);
});

test("other programs' variables may share the file", () => {
  expect(readEnvFile(saved("TOKEN=x\nEQUINIX_API_TIMEOUT=30"))).toEqual({ TOKEN: "x", EQUINIX_API_TIMEOUT: "30" });
});

test("a path starts at the file's folder or the home folder", () => {
  const path = saved("EQUINIX_MCP_RATE_CARD=rates.yaml\nEQUINIX_MCP_DATA_DIR=~/fabric");
  expect(readEnvFile(path)).toEqual({
    EQUINIX_MCP_RATE_CARD: join(dirname(path), "rates.yaml"),
    EQUINIX_MCP_DATA_DIR: join(homedir(), "fabric"),
  });
});

test("any secret that install writes reads back the same", () => {
  const secrets = fc.string({ unit: fc.constantFrom(..."a #'\"$({\\=`é"), minLength: 1 });
  fc.assert(
    fc.property(secrets, (secret) => {
      const path = join(scratchDir(), "settings.env");
      const write = () => createEnvFile(path, { [SECRET]: secret });
      fc.pre(!(secret.includes("'") && /^\$[({]/.test(secret)));
      if (secret.includes("'") && secret.includes('"')) return void expect(write).toThrow("both kinds of quote");
      write();
      expect(readEnvFile(path)[SECRET]).toBe(secret);
    }),
    { seed: 8, numRuns: 200 },
  );
});
