// An editor's first round on DBE-KT22, by keyboard alone. The set's own labels give the answers.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import {
  cardOf,
  decide,
  exerciseOnDesk,
  launchChromium,
  openConsole,
  settled,
  shows,
  skipBecause,
} from "./support/browser.js";
import { Server } from "./support/server.js";

const data = resolve(
  process.env.COGD_DATA ?? join(import.meta.dirname, "../../../shared/data"),
  "dbe-kt22",
);
if (!existsSync(data)) skipBecause("there is no dbe-kt22 in COGD_DATA");
const browser = await launchChromium();
const courseId = "databases";

const rows = readFileSync(join(data, "labels.csv"), "utf8").trim().split(/\r?\n/).slice(1);
const truth = Map.groupBy(
  rows.map((row) => row.split(",")),
  ([exerciseId]) => exerciseId,
);
const trueConcepts = (exerciseId) =>
  (truth.get(exerciseId) ?? []).map(([, conceptId]) => conceptId).sort();

test("30 labels and a retraining, by keyboard alone, improve the inferred labels", async (t) => {
  const server = await new Server().start();
  const call = (method, request) => server.call(method, { courseId, ...request });
  await call("CourseService/CreateCourse", { settings: { retraining: { automatic: false } } });
  const files = ["concepts", "exercises", "responses"].flatMap((name) => [
    `--${name}`,
    join(data, `${name}.csv`),
  ]);
  await server.cogd("import", "--course", courseId, ...files);
  await server.cogd("train", "--course", courseId, "--wait");
  const { concepts } = await call("CourseService/GetConceptTree");
  const nameOf = (id) => concepts.find(({ conceptId }) => conceptId === id).name;
  const exercises = async () =>
    (await call("ExerciseService/ListExercises", { pageSize: 1000 })).exercises;
  const before = await exercises();

  const page = await openConsole(t, browser, server, { path: [courseId, "labelling"] });
  t.after(() => Promise.all([browser.close(), server.remove()]));
  const labelled = [];
  while (labelled.length < 30) {
    const exerciseId = await exerciseOnDesk(page);
    const names = trueConcepts(exerciseId).map(nameOf);
    for (const [index, name] of names.entries()) {
      const isLast = index === names.length - 1;
      const position = (
        await page.locator(".options li").locator("strong").allTextContents()
      ).indexOf(name);
      if (isLast && position >= 0) {
        await decide(page, `${position + 1}`);
      } else {
        await page.keyboard.type(`/${name}`);
        await (isLast ? decide(page, "Enter") : page.keyboard.press("Shift+Enter"));
      }
    }
    if (names.length > 0) labelled.push(exerciseId);
    else await decide(page, "s");
  }
  for (const id of labelled)
    assert.deepEqual((await server.labelsOf(courseId, id)).labels, trueConcepts(id));

  await page.keyboard.press("t");
  await shows(cardOf(page, "Estimated hit rate"), "Model2", 400);
  await settled(page);
  await shows(cardOf(page, "Estimated hit rate"), "30 of 212");

  const hitRate = (all) => {
    const others = all.filter(({ exerciseId }) => !labelled.includes(exerciseId));
    const hits = others.filter(({ exerciseId, concepts }) =>
      trueConcepts(exerciseId).includes(concepts?.[0].conceptId),
    );
    return hits.length / others.length;
  };
  const [first, second] = [hitRate(before), hitRate(await exercises())];
  t.diagnostic(`hit rate of the other exercises: ${first.toFixed(3)}, then ${second.toFixed(3)}`);
  t.diagnostic(`the console's estimate: ${await page.locator(".figure").textContent()}`);
  assert.ok(second > first);
});
