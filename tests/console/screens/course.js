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
import { EXERCISES, marked } from "../support/course.js";
import { call, courseId, open } from "../support/fixture.js";

const TRAINING_SECONDS = 300;

test("the list leads to a course, which shows its data, models, jobs and imports", async (t) => {
  const page = await open(t, []);
  await page.getByRole("link", { name: courseId }).click();
  await shows(page.locator("h1"), courseId);
  for (const tile of [
    "Responses7,200",
    "Students120",
    "Exercises6024 labelled",
    "Concepts6in 2 chapters",
  ]) {
    await shows(page.locator(".tiles"), tile);
  }
  await shows(cardOf(page, "Models"), "1Active");
  await shows(cardOf(page, "Recent jobs"), "1Succeeded");
  await shows(cardOf(page, "Imports"), marked("file"));
  assert.equal(await page.title(), `${courseId} · cogd`);
});

const stateOfCourse = async () => {
  const { course } = await call("CourseService/GetCourse");
  return [course.activeModelVersion, course.modelPinned ?? false];
};

test("a double click trains once, and the two models can be compared", async (t) => {
  const page = await open(t, [courseId]);
  const models = cardOf(page, "Models");
  await buttonOf(page, "Train").dblclick();
  await shows(models, "2Active", TRAINING_SECONDS);
  await shows(cardOf(page, "Recent jobs"), "2Succeeded");
  assert.equal((await call("TrainingService/ListJobs")).jobs.length, 2);
  assert.equal(await page.getByRole("progressbar").count(), 0);
  await buttonOf(page, "Compare model 1").click();
  await shows(
    page.getByRole("dialog"),
    "For the 120 students who answered last, the two differ by ",
  );
  await shows(page.getByRole("dialog"), "Answers in training7,2007,200");
});

test("only an admin changes the model, after a question that also decides on the pin", async (t) => {
  const page = await open(t, [courseId]);
  const writer = await open(t, [courseId], { role: "write" });
  await buttonOf(page, "Roll back to 1").dblclick();
  assert.deepEqual(await stateOfCourse(), ["2", false]);
  await answer(page, "Use model 1");
  assert.deepEqual(await stateOfCourse(), ["1", true]);
  await shows(cardOf(page, "Models"), "1ActivePinned");
  await shows(cardOf(writer, "Models"), "Model 1 is pinned");
  assert.deepEqual(await cardOf(writer, "Models").getByRole("button").allTextContents(), [
    "Compare",
  ]);
  await buttonOf(page, "Activate 2").click();
  await answer(page, "Use model 2");
  assert.deepEqual(await stateOfCourse(), ["2", true]);
});

test("an Unpin does not remove a pin that somebody else has just set", async (t) => {
  const page = await open(t, [courseId]);
  const held = await holdNext(page, "ActivateModel");
  await buttonOf(page, "Unpin").click();
  await call("TrainingService/ActivateModel", { modelVersion: 1, pin: true });
  await held.continue();
  await shows(page.getByRole("alert"), "Model 1 is now active and pinned");
  await shows(cardOf(page, "Models"), "Model 1 is pinned");
  await buttonOf(page, "Unpin").click();
  await eventually(async () => assert.deepEqual(await stateOfCourse(), ["1", false]));
});

test("live accuracy is charted once answers have come in", async (t) => {
  const page = await open(t, [courseId]);
  const responses = EXERCISES.flatMap(({ exerciseId }) =>
    [0, 1].map((score) => ({ studentId: `new${score}`, exerciseId, score })),
  );
  await call("ResponseService/RecordResponses", { responses });
  await shows(cardOf(page, "Live accuracy").locator(".reading"), "less error on 120 answers", 60);
});

test("a slow screen says that it is loading, and does not replace a later one", async (t) => {
  const page = await open(t, []);
  const held = await holdNext(page, "GetConceptTree");
  await page.getByRole("link", { name: courseId }).click();
  await page.getByText("Loading…").waitFor();
  await held.arrival();
  await linkOf(page, "Students").click();
  await shows(page.locator("h1"), "Students");
  const late = page.waitForEvent("requestfinished", (request) =>
    request.url().endsWith("GetConceptTree"),
  );
  await held.continue();
  await late;
  await shows(page.locator(".heat-map"), "Student");
  assert.equal(await page.locator("h1").textContent(), "Students");
});
