import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answer,
  buttonOf,
  cardOf,
  eventually,
  holdNext,
  linkOf,
  shows,
} from "../support/browser.js";
import { EXERCISES, LEAVES, WRONG_KEY } from "../support/course.js";
import { call, courseId, open, server } from "../support/fixture.js";

const idsOn = (page) => page.locator(".exercises strong").allTextContents();

async function recordOf(exerciseId) {
  const request = { exerciseIds: [exerciseId], recordView: "RECORD_VIEW_BASIC" };
  return (await call("ExerciseService/BatchGetExercises", request)).exercises[0].record;
}

test("the list is in natural order, and an exercise is opened by its id or found by its text", async (t) => {
  const page = await open(t, [courseId, "exercises"]);
  const ids = EXERCISES.map(({ exerciseId }) => exerciseId);
  assert.deepEqual(await idsOn(page), ids.slice(0, 25));
  await linkOf(page, "Next").click();
  await shows(page.locator(".pager"), "26–50 of 60");
  await page.getByLabel("Find").fill("about CIR-cles");
  await page.getByLabel("Show").selectOption("labelled");
  await eventually(async () =>
    assert.deepEqual(
      await idsOn(page),
      [4, 10, 16, 22].map((place) => ids[place]),
    ),
  );
  await page.getByLabel("Find").fill(ids[1]);
  await page.keyboard.press("Enter");
  await shows(page.locator("h1"), ids[1]);
  await shows(cardOf(page, "Parameters"), "Answers120");
});

test("an exercise's page changes its labels and text, and refuses a stale change", async (t) => {
  const { exerciseId, leaf, text } = EXERCISES[2];
  const page = await open(t, [courseId, "exercise", exerciseId], { role: "write" });
  const labels = async () => (await server.labelsOf(courseId, exerciseId)).labels;
  await buttonOf(page, "Add a label").click();
  await answer(page, "Add", { Concept: { label: LEAVES[5].name } });
  assert.deepEqual(await labels(), [leaf.conceptId, LEAVES[5].conceptId]);
  await buttonOf(page, `Remove ${LEAVES[5].name}`).click();
  await eventually(async () => assert.deepEqual(await labels(), [leaf.conceptId]));

  await buttonOf(page, "Edit").click();
  await page.getByRole("dialog").getByLabel("Text").fill("mine");
  await call("ExerciseService/UpdateExercises", {
    updates: [{ exerciseId, record: { text: "theirs" } }],
  });
  await buttonOf(page, "Save").click();
  await shows(page.getByRole("dialog").getByRole("alert"), "Somebody else was quicker");
  assert.equal((await recordOf(exerciseId)).text, "theirs");
  await page.keyboard.press("Escape");
  await shows(cardOf(page, "Text"), "theirs");
  await buttonOf(page, "Edit").click();
  await answer(page, "Save", { Text: text });
  assert.equal((await recordOf(exerciseId)).text, text);
});

test("a double click retires a flagged exercise once, and it can be restored after a reload", async (t) => {
  const { exerciseId } = WRONG_KEY;
  const page = await open(t, [courseId, "labelling", "flagged"]);
  assert.equal((await idsOn(page))[0], exerciseId);
  await shows(page.locator(".exercises li").first(), "Students who know more score less");
  const before = await recordOf(exerciseId);
  const hanging = await holdNext(page, "UpdateExercises");
  const retire = buttonOf(page, `Retire ${exerciseId}`);
  await retire.dblclick();
  await shows(page.locator(".banner"), "waiting for the server");
  assert.equal(await retire.getAttribute("aria-busy"), "true");
  await retire.click();
  await hanging.continue();
  await eventually(async () => assert.ok(!(await idsOn(page)).includes(exerciseId)));
  assert.deepEqual(await recordOf(exerciseId), { ...before, status: "EXERCISE_STATUS_RETIRED" });

  const later = await open(t, [courseId, "exercises"]);
  await later.getByLabel("Show").selectOption("retired");
  await buttonOf(later, `Restore ${exerciseId}`).click();
  await eventually(async () => assert.deepEqual(await recordOf(exerciseId), before));
});
