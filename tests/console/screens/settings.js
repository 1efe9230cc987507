import assert from "node:assert/strict";
import { test } from "node:test";
import {
  accessibilityFaults,
  answer,
  buttonOf,
  cardOf,
  linkOf,
  PHONE,
  shows,
} from "../support/browser.js";
import { open, server } from "../support/fixture.js";

const courseId = "managed";
const call = (method, request) => server.call(method, { courseId, ...request });

test("settings, concepts, prerequisites and groups are managed on a phone", async (t) => {
  await call("CourseService/CreateCourse");
  const page = await open(t, [courseId, "settings"], { viewport: PHONE });
  const threshold = "Mastery threshold, in percent";
  await buttonOf(page, `Change ${threshold}`).click();
  assert.deepEqual(await accessibilityFaults(page), []);
  await answer(page, "Save", { [threshold]: "70" });
  assert.equal((await call("CourseService/GetCourse")).course.settings.masteryThreshold, 0.7);

  await linkOf(page, "Concepts").click();
  await buttonOf(page, "Go on with one concept").click();
  await shows(cardOf(page, "Concepts"), "Overall");
  await buttonOf(page, "Add concepts").click();
  await answer(page, "Add", { Names: "Sums\nRatios\n\nsums\nSpare" });
  await buttonOf(page, "Delete Spare").click();
  await answer(page, "Delete");
  await buttonOf(page, "Edit Sums").click();
  await answer(page, "Save", { Name: "Adding" });
  const { concepts } = await call("CourseService/GetConceptTree");
  assert.deepEqual(
    concepts.map(({ conceptId, name }) => [conceptId, name]),
    [
      ["Sums", "Adding"],
      ["Ratios", "Ratios"],
    ],
  );

  await linkOf(page, "Prerequisites").click();
  await buttonOf(page, "Add a prerequisite").click();
  await buttonOf(page, "Add").click();
  await shows(page.getByRole("dialog").getByRole("alert"), "Sums");
  assert.doesNotMatch(await page.getByRole("alert").textContent(), /\[0\]|_id/);
  await answer(page, "Add", { Concept: { label: "Ratios" } });
  assert.deepEqual((await call("CourseService/ListPrerequisites")).checks[0].prerequisite, {
    conceptId: "Ratios",
    prerequisiteId: "Sums",
  });

  await linkOf(page, "Groups").click();
  await buttonOf(page, "New group").click();
  await answer(page, "Create", { Name: "7b", Students: "a\nb " });
  await buttonOf(page, "Edit 7b").click();
  await page.getByRole("dialog").waitFor();
  await call("GroupService/UpdateGroup", { groupId: "7b", addedStudentIds: ["meanwhile"] });
  await answer(page, "Save", { Students: "b\nc" });
  assert.deepEqual((await call("GroupService/GetGroup", { groupId: "7b" })).studentIds, [
    "b",
    "c",
    "meanwhile",
  ]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});

test("tokens and platforms are managed, and the course is deleted only by its name", async (t) => {
  const page = await open(t, [courseId, "settings", "tokens"]);
  const dialog = page.getByRole("dialog");
  await buttonOf(page, "New token").click();
  await page.getByLabel("Whom it is for").fill("teacher");
  await page.getByLabel("It may").selectOption({ label: "Read only the group 7b" });
  await buttonOf(page, "Create").click();
  const secret = await dialog.locator("code").textContent();
  const access = () => server.call("CourseService/GetAccess", {}, secret);
  assert.deepEqual((await access()).groupIds, ["7b"]);
  await answer(page, "Close");
  await page.locator("tr", { hasText: "teacher" }).getByRole("button").click();
  await answer(page, "Revoke");
  await assert.rejects(access, /revoked/);

  await linkOf(page, "Platforms").click();
  await buttonOf(page, "Register a platform").click();
  const addresses = ["Issuer (platform id)", "Authentication address", "Public keys' address"];
  for (const label of addresses) await page.getByLabel(label).fill("https://lms.example");
  for (const label of ["Short name", "Client id", "Deployment ids"])
    await page.getByLabel(label).fill("lms");
  await buttonOf(page, "Save").click();
  await shows(dialog, `${server.url}/lti/managed/login`);
  await answer(page, "Close");
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.equal((await call("PlatformService/GetPlatforms")).platforms[0].clientId, "lms");

  await linkOf(page, "General").click();
  await buttonOf(page, "Delete the course").click();
  await page.keyboard.type("other\n");
  await shows(dialog.getByRole("alert"), "not the course's name");
  await answer(page, "Delete", { "Type the course's name to confirm": courseId });
  await shows(page.locator("h1"), "Courses");
  await assert.rejects(() => call("CourseService/GetCourse"), /managed/);
});
