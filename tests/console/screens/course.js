import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonOf, cardOf, eventually, shows } from "../support/browser.js";
import { marked } from "../support/course.js";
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

test("training shows its progress, and only an admin can roll its model back", async (t) => {
  const page = await open(t, [courseId]);
  const models = cardOf(page, "Models");
  await buttonOf(page, "Train").click();
  await page.getByRole("progressbar").waitFor();
  await shows(models, "2Active", TRAINING_SECONDS);
  await shows(cardOf(page, "Recent jobs"), "2Succeeded");
  assert.equal(await page.getByRole("progressbar").count(), 0);

  await buttonOf(page, "Roll back to 1").press("Enter");
  await shows(models, "1ActivePinned");
  assert.equal(await models.locator(":focus").count(), 1);
  const { course } = await call("CourseService/GetCourse");
  assert.deepEqual([course.activeModelVersion, course.modelPinned], ["1", true]);

  const writer = await open(t, [courseId], { role: "write" });
  await shows(cardOf(writer, "Models"), "Model 1 is pinned");
  assert.equal(await cardOf(writer, "Models").getByRole("button").count(), 0);

  await buttonOf(page, "Unpin").click();
  await eventually(async () => assert.equal(await buttonOf(page, "Unpin").count(), 0));
  await buttonOf(page, "Activate 2").click();
  await shows(models, "2Active");
  assert.equal((await call("CourseService/GetCourse")).course.modelPinned, undefined);
});
