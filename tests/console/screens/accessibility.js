import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, settled, shows } from "../support/browser.js";
import { GROUP, STUDENT, WRONG_KEY } from "../support/course.js";
import { courseId, open } from "../support/fixture.js";

const SCREENS = {
  courses: [],
  course: [courseId],
  quality: [courseId, "quality"],
  exercises: [courseId, "exercises"],
  exercise: [courseId, "exercise", WRONG_KEY.exerciseId],
  concepts: [courseId, "settings", "concepts"],
  labelling: [courseId, "labelling"],
  flagged: [courseId, "labelling", "flagged"],
  group: [courseId, "group", GROUP.groupId],
  student: [courseId, "student", STUDENT],
};

for (const [name, path] of Object.entries(SCREENS)) {
  test(`the ${name} screen passes axe when wide and light, and when narrow and dark`, async (t) => {
    const page = await open(t, path);
    await shows(page.locator("main"), "<b>");
    await settled(page);
    assert.deepEqual(await accessibilityFaults(page), []);

    await page.setViewportSize({ width: 320, height: 640 });
    await page.emulateMedia({ colorScheme: "dark" });
    assert.deepEqual(await accessibilityFaults(page), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  });
}
