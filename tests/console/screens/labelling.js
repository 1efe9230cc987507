import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buttonOf,
  cardOf,
  decide,
  eventually,
  exerciseOnDesk,
  holdNext,
  isInSight,
  linkOf,
  PHONE,
  settled,
  shows,
} from "../support/browser.js";
import { EXERCISES, LEAVES, MISLABELLED } from "../support/course.js";
import { call, courseId, open, percent, server } from "../support/fixture.js";
import { seeded } from "../support/random.js";

const UNLABELLED = { labels: [], ruledOut: [] };
const labelsOf = (exerciseId) => server.labelsOf(courseId, exerciseId);
const offered = (page) => page.getByRole("option").locator("strong").allTextContents();
const idOf = (name) => LEAVES.find((leaf) => leaf.name === name).conceptId;
const openDesk = (t, options) => open(t, [courseId, "labelling"], { role: "write", ...options });

test("shows the first suggestion with its text and its likely concepts", async (t) => {
  const page = await openDesk(t);
  const [{ exercise }] = (await call("ExerciseService/SuggestExercisesToLabel")).suggestions;
  assert.equal(await exerciseOnDesk(page), exercise.exerciseId);
  assert.deepEqual(
    (await offered(page)).map(idOf),
    exercise.concepts.map(({ conceptId }) => conceptId),
  );
  await shows(page.getByRole("option").first(), percent(exercise.concepts[0].probability));
  await shows(page.locator(".exercise-text"), "<script>alert(1)</script> About");
  assert.equal(await page.locator(".exercise-text math mfrac").count(), 1);
  await shows(page.locator(".desk"), "javascript:alert(1)");
  const { course } = await call("ExerciseService/GetCoverage");
  await shows(
    cardOf(page, "Estimated hit rate"),
    `${percent(course.estimatedHitRate)} 90% interval`,
  );
});

test("one key accepts, rules out, skips or undoes", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  const likely = (await offered(page)).map(idOf);

  await decide(page, "Enter");
  assert.deepEqual(await labelsOf(first), { labels: [likely[0]], ruledOut: [] });
  await shows(cardOf(page, "Estimated hit rate"), "25 of 60");
  await shows(page.locator(".chart .reading"), "with 25 labelled");
  await shows(cardOf(page, "Latest decisions"), first);
  await decide(page, "u");
  assert.deepEqual(await labelsOf(first), UNLABELLED);

  await page.keyboard.press("ArrowDown");
  await decide(page, "x");
  assert.deepEqual(await labelsOf(first), { labels: [], ruledOut: [likely[1]] });
  assert.ok(!(await offered(page)).map(idOf).includes(likely[1]));
  const second = idOf((await offered(page))[1]);
  await decide(page, "2");
  assert.deepEqual(await labelsOf(first), { labels: [second], ruledOut: [likely[1]] });

  const skipped = await exerciseOnDesk(page);
  await decide(page, "S");
  assert.notEqual(await exerciseOnDesk(page), skipped);
  assert.deepEqual(await labelsOf(skipped), UNLABELLED);
  for (const expected of [skipped, first, first]) {
    await decide(page, "u");
    assert.equal(await exerciseOnDesk(page), expected);
  }
  assert.deepEqual(await labelsOf(first), UNLABELLED);
});

test("search finds concepts by name and by chapter, and several can be accepted", async (t) => {
  const page = await openDesk(t);
  const exerciseId = await exerciseOnDesk(page);
  await page.keyboard.type("/xstu nothing");
  await shows(page.locator(".picker"), "No concept matches");
  await page.keyboard.press("Escape");
  await page.keyboard.type("/shape");
  assert.deepEqual(
    await offered(page),
    LEAVES.slice(3).map((leaf) => leaf.name),
  );
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("/SUMS");
  await decide(page, "Enter");
  assert.deepEqual((await labelsOf(exerciseId)).labels, [LEAVES[0].conceptId, LEAVES[4].conceptId]);
  assert.equal(await page.locator(".options [aria-selected=true]").count(), 0);
  await decide(page, "u");
});

test("a key that is held down decides once", async (t) => {
  const page = await openDesk(t);
  await page.keyboard.down("s");
  await shows(cardOf(page, "Latest decisions"), "Skipped");
  await settled(page);
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("s");
  await settled(page);
  assert.equal(await cardOf(page, "Latest decisions").locator("li").count(), 1);
});

test("a double click decides once", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  await buttonOf(page, "Accept").click();
  await eventually(async () => assert.notEqual(await exerciseOnDesk(page), first));
  await settled(page);
  for (const name of ["Accept", "Rule out"]) {
    await buttonOf(page, name).dispatchEvent("click", { detail: 2 });
  }
  await decide(page, "u");
  await settled(page);
  assert.equal(await exerciseOnDesk(page), first);
  assert.equal(await cardOf(page, "Latest decisions").locator("li").count(), 0);
});

test("an undo that is pressed while a label is being stored takes that label back", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  const held = await holdNext(page, "UpdateLabels");
  const undoing = page.waitForResponse((response) =>
    response.request().postData()?.includes('"labels":{"conceptIds":[]}'),
  );
  await page.keyboard.type("1u");
  await held.continue();
  await undoing;
  assert.deepEqual(await labelsOf(first), UNLABELLED);
  await eventually(async () => assert.equal(await exerciseOnDesk(page), first));
});

test("a late reply does not turn the keys to an exercise that is not shown", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  const failing = await holdNext(page, "BatchGetExercises");
  await page.keyboard.press("s");
  await failing.abort();
  const late = await holdNext(page, "BatchGetExercises");
  await buttonOf(page, "Try again").click();
  await page.keyboard.press("u");
  assert.equal(await exerciseOnDesk(page), first);
  const arrival = page.waitForEvent("requestfinished", (request) =>
    request.url().endsWith("BatchGetExercises"),
  );
  await late.continue();
  await arrival;
  await settled(page);
  await decide(page, "Enter");
  assert.equal((await labelsOf(first)).labels.length, 1);
  await decide(page, "u");
});

test("Enter accepts the concept that an arrow chose, even after a click on a button", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  const second = idOf((await offered(page))[1]);
  await buttonOf(page, "Skip").focus();
  await page.keyboard.press("ArrowDown");
  await decide(page, "Enter");
  assert.deepEqual((await labelsOf(first)).labels, [second]);
  await decide(page, "u");
});

test("a search that is typed before the next exercise arrives stays a search", async (t) => {
  const page = await openDesk(t);
  const held = await holdNext(page, "BatchGetExercises");
  const first = await exerciseOnDesk(page);
  await page.keyboard.type("s/fra");
  await held.continue();
  await eventually(async () => assert.notEqual(await exerciseOnDesk(page), first));
  await page.keyboard.type("ctions");
  assert.deepEqual(await offered(page), [LEAVES[1].name]);
});

test("undoing any run of decisions leaves every label as it was", async (t) => {
  const page = await openDesk(t);
  const everything = async () => (await call("ExerciseService/ListExercises")).exercises;
  const before = await everything();
  const random = seeded(3);
  const keys = Array.from({ length: 16 }, () => random.pick(["Enter", "2", "x", "s"]));
  for (const key of keys) await decide(page, key);
  assert.notDeepEqual(await everything(), before);
  for (const _ of keys) await decide(page, "u");
  assert.deepEqual(await everything(), before);
});

const relabel = (exerciseId, conceptIds) =>
  call("ExerciseService/UpdateLabels", {
    updates: [{ exerciseId, labels: { conceptIds }, ruledOut: {} }],
  });

test("a decision does not overwrite what somebody else has stored meanwhile", async (t) => {
  const page = await openDesk(t);
  const exerciseId = await exerciseOnDesk(page);
  t.after(() => relabel(exerciseId, []));
  for (const [key, leaf] of [
    ["Enter", LEAVES[0]],
    ["x", LEAVES[1]],
  ]) {
    await relabel(exerciseId, [leaf.conceptId]);
    await decide(page, key);
    await shows(page.getByRole("alert"), "Somebody else has changed this exercise");
    await shows(page.getByRole("alert"), `Its labels are now: ${leaf.name}.`);
    assert.equal(await exerciseOnDesk(page), exerciseId);
    assert.deepEqual(await labelsOf(exerciseId), { labels: [leaf.conceptId], ruledOut: [] });
  }
  await decide(page, "x");
  assert.deepEqual(await labelsOf(exerciseId), { labels: [], ruledOut: [LEAVES[1].conceptId] });
});

test("an undo keeps somebody else's later labels, and earlier decisions can still be undone", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  await decide(page, "Enter");
  const second = await exerciseOnDesk(page);
  t.after(() => Promise.all([relabel(first, []), relabel(second, [])]));
  await decide(page, "Enter");
  const theirs = [LEAVES[0].conceptId, LEAVES[1].conceptId].sort();
  await relabel(second, theirs);
  await decide(page, "u");
  await shows(page.getByRole("alert"), "Somebody else has changed this exercise");
  assert.equal(await exerciseOnDesk(page), second);
  await decide(page, "u");
  assert.deepEqual(await labelsOf(first), UNLABELLED);
  assert.deepEqual((await labelsOf(second)).labels, theirs);
});

test("a phone labels by touch", async (t) => {
  const page = await openDesk(t, { viewport: { width: 360, height: 700 }, hasTouch: true });
  const exerciseId = await exerciseOnDesk(page);
  const likely = (await offered(page)).map(idOf);
  for (const position of [0, 2]) await page.locator(".tick").nth(position).tap();
  await buttonOf(page, "Accept").tap();
  await eventually(async () => assert.notEqual(await exerciseOnDesk(page), exerciseId));
  assert.deepEqual((await labelsOf(exerciseId)).labels, [likely[0], likely[2]].sort());
  await buttonOf(page, "Undo").tap();
  await eventually(async () => assert.deepEqual(await labelsOf(exerciseId), UNLABELLED));
});

test("a decision that does not reach the server says so, also on a phone, and can be made again", async (t) => {
  const page = await openDesk(t, { viewport: PHONE });
  const exerciseId = await exerciseOnDesk(page);
  const held = await holdNext(page, "UpdateLabels");
  await page.keyboard.press("Enter");
  await held.abort();
  await shows(page.getByRole("alert"), "did not answer");
  assert.ok(await isInSight(page.getByRole("alert")));
  assert.equal(await exerciseOnDesk(page), exerciseId);
  await decide(page, "Enter");
  assert.equal((await labelsOf(exerciseId)).labels.length, 1);
  assert.equal(await page.getByRole("alert").count(), 0);
  await decide(page, "u");
});

test("skipping every suggestion shows each once, and ends with what to do next", async (t) => {
  const page = await openDesk(t);
  const seen = [];
  while ((await page.locator(".desk h2").count()) > 0) {
    seen.push(await exerciseOnDesk(page));
    await decide(page, "s");
  }
  assert.deepEqual(
    seen.toSorted(),
    EXERCISES.slice(24)
      .map(({ exerciseId }) => exerciseId)
      .sort(),
  );
  await shows(page.locator(".desk"), "Nothing is left to label");
  await decide(page, "u");
  assert.equal(await exerciseOnDesk(page), seen.at(-1));
});

test("a suspect label is corrected with one key, and restored with another", async (t) => {
  const page = await open(t, [courseId, "labelling", "suspects"]);
  const { exerciseId, leaf } = MISLABELLED;
  assert.equal(await exerciseOnDesk(page), exerciseId);
  await shows(page.getByRole("option").filter({ hasText: "Current label" }), LEAVES[4].name);
  await decide(page, "Enter");
  assert.deepEqual((await labelsOf(exerciseId)).labels, [leaf.conceptId]);
  await decide(page, "u");
  assert.deepEqual((await labelsOf(exerciseId)).labels, [LEAVES[4].conceptId]);
});

const openSuspects = (t) => open(t, [courseId, "labelling", "suspects"]);

test("a suspect that is kept stays off the list, until that is undone", async (t) => {
  const page = await openSuspects(t);
  const count = (await call("ExerciseService/ListSuspectLabels")).suspects.length;
  await shows(page.locator(".segments"), `Suspects (${count})`);
  await decide(page, "k");
  await shows(page.locator(".segments"), `Suspects (${count - 1})`);
  const later = await openSuspects(t);
  assert.ok(!(await later.locator(".desk h2").allTextContents()).includes(MISLABELLED.exerciseId));
  await decide(page, "u");
  await shows(page.locator(".segments"), `Suspects (${count})`);
  await page.locator(".desk h2 a").click();
  await shows(page.locator("main"), "The model prefers another concept");
});

test("no key removes a label without saying so", async (t) => {
  const { exerciseId, leaf } = MISLABELLED;
  const both = [LEAVES[3].conceptId, LEAVES[4].conceptId];
  await relabel(exerciseId, both);
  t.after(() => relabel(exerciseId, [LEAVES[4].conceptId]));
  const page = await openSuspects(t);
  assert.equal(await exerciseOnDesk(page), exerciseId);
  await page.keyboard.press("ArrowDown");
  await shows(page.locator(".effect"), `Rule out removes the label ${LEAVES[3].name}`);
  await page.keyboard.press("Space");
  await shows(page.locator(".effect"), `and removes ${LEAVES[3].name}.`);
  await page.keyboard.press("Space");
  await decide(page, "Enter");
  assert.deepEqual((await labelsOf(exerciseId)).labels, [leaf.conceptId, ...both]);
});

test("Enter stores only what is in sight and highlighted", async (t) => {
  const page = await openDesk(t);
  const exerciseId = await exerciseOnDesk(page);
  await page.keyboard.type("/4\n");
  await shows(page.locator(".effect"), "Choose a concept");
  await page.keyboard.press("Escape");
  const likely = await offered(page);
  const unlikely = LEAVES.find(({ name }) => !likely.includes(name));
  await page.keyboard.type(`/${unlikely.word}`);
  await page.keyboard.press("Shift+Enter");
  assert.equal(
    await page.locator(".options .highlighted:first-child strong").textContent(),
    unlikely.name,
  );
  await decide(page, "Enter");
  assert.deepEqual((await labelsOf(exerciseId)).labels, [unlikely.conceptId]);
  await decide(page, "u");
});

test("after a click on Retrain, Enter is for the exercise, and a key that comes too soon says so", async (t) => {
  const page = await openDesk(t);
  const first = await exerciseOnDesk(page);
  const training = await holdNext(page, "StartTraining");
  await buttonOf(page, "Retrain").click();
  await training.abort();
  await shows(page.getByRole("alert"), "did not answer");
  const saving = await holdNext(page, "UpdateLabels");
  await page.keyboard.type("\ns");
  await shows(page.locator(".banner"), "that key was ignored");
  await saving.continue();
  await eventually(async () => assert.notEqual(await exerciseOnDesk(page), first));
  assert.equal((await labelsOf(first)).labels.length, 1);

  await linkOf(page, "Course").click();
  await linkOf(page, "Labelling").click();
  await shows(cardOf(page, "Latest decisions"), first);
  await settled(page);
  await decide(page, "u");
  assert.deepEqual(await labelsOf(first), UNLABELLED);
});

test("two editors at once never get the same exercise", async (t) => {
  const pages = await Promise.all(["editor", "other"].map((editor) => openDesk(t, { editor })));
  const done = [];
  t.after(async () => {
    await Promise.all(done.map((exerciseId) => relabel(exerciseId, [])));
    await call("ExerciseService/ReserveExercise", { editorId: "other" });
  });
  const label = async (page) => {
    for (let turn = 0; turn < 7; turn++) {
      done.push(await exerciseOnDesk(page));
      await decide(page, "Enter");
      await settled(page);
      assert.equal(await page.getByRole("alert").count(), 0);
    }
  };
  await Promise.all(pages.map(label));
  assert.equal(new Set(done).size, 14);
});
