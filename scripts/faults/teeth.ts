// Takes each guard out in turn and runs its test, which must fail. Arguments choose guards by part of their name.
import { createVitest } from "vitest/node";
import { GUARDS, type Guard } from "./guards.ts";
import { allMarks } from "./marks.ts";
import { sourcesWithout, without } from "./without-guard.ts";

process.env.FAULTS_SCHEDULES ??= "2000";
const MARKS = allMarks();
const BROKEN = /^Invariant broken in ([\w ]+): (.*)/gm;

function testOf({ name, ownCase, narrow }: Guard): [file: string, testNamePattern: string] {
  if (ownCase) return ["test/faults/rechecks.test.ts", name];
  return ["test/faults/model.test.ts", `SQLite keep every invariant ${narrow ? "when" : "in"}`];
}

/** The message of the test's first failure. */
async function failureWithout(guard: Guard): Promise<string | undefined> {
  const [file, testNamePattern] = testOf(guard);
  const options = { watch: false, bail: 1, silent: true, reporters: [{}], testNamePattern };
  const vitest = await createVitest("test", options, { plugins: [without(guard, MARKS)] });
  const { testModules } = await vitest.start([file]).finally(() => vitest.close());
  const errors = testModules.flatMap((module) => [
    ...module.errors(),
    ...[...module.children.allTests("failed")].flatMap((test) => test.result().errors ?? []),
  ]);
  return errors[0]?.message;
}

const words = process.argv.slice(2);
const chosen = GUARDS.filter(({ name }) => !words.length || words.some((word) => name.includes(word)));
// A missing mark is reported before any long run.
for (const guard of chosen) sourcesWithout(guard, MARKS);

let caught = 0;
for (const guard of chosen) {
  const failure = await failureWithout(guard);
  const [, where, invariant] =
    [...(failure ?? "").matchAll(BROKEN)].find(([, , each]) =>
      [guard.breaks].flat().some((start) => each?.startsWith(start)),
    ) ?? [];
  const name = guard.backedBy ? `${guard.name} (with: ${Object.keys(guard.backedBy).join("; ")})` : guard.name;
  // Any other failure, such as an edit that does not compile, shows nothing about the invariants.
  if (invariant) {
    caught++;
    console.log(`caught  ${name}: ${where}, ${invariant.split(/:? (POST|PATCH|plan-|lan|update-|expected)/)[0]}`);
  } else console.log(`MISSED  ${name}: ${failure?.split("\n")[0] ?? "the test passed"}`);
}
console.log(`${caught} of ${chosen.length} removed guards were caught.`);
process.exit(caught > 0 && caught === chosen.length ? 0 : 1);
