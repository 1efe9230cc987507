import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonOf, cardOf, holdNext, openConsole, shows } from "../support/browser.js";
import { createCourse } from "../support/course.js";
import { browser, call, courseId, open } from "../support/fixture.js";
import { Server } from "../support/server.js";

test("a new installation says what to do at each step, and outlasts a restart", async (t) => {
  const server = await new Server("--no-worker").start();
  t.after(() => server.remove());
  const page = await openConsole(t, browser, server, {});
  const main = page.locator("main");
  await shows(main, "No courses yet");
  assert.equal(await buttonOf(page, "Sign out").count(), 0);

  await server.call("CourseService/CreateCourse", { courseId: "it's new" });
  await page.reload();
  await page.getByRole("link", { name: "it's new" }).click();
  await shows(main, String.raw`cogd import --course 'it'\''s new' --concepts`);
  await buttonOf(page, "Train").click();
  await shows(page.getByRole("alert"), "Nothing to train on");
  for (const [name, lacking] of Object.entries({ Labelling: "model", Students: "concepts" })) {
    await page.getByRole("link", { name }).click();
    await shows(main, `no ${lacking} yet`);
  }

  await createCourse(server, "full");
  await page.goto(`${server.url}/#/course/full`);
  await shows(main, "Train the first model");
  await buttonOf(page, "Train").click();
  await shows(main, "Job 1 is waiting for a worker");
  await buttonOf(page, "Cancel").click();
  await shows(cardOf(page, "Recent jobs"), "1Cancelled");

  await server.stop();
  await page.getByRole("link", { name: "cogd" }).click();
  await shows(page.getByRole("alert"), "Check that cogd and its Postgres are running");
  await server.start();
  await buttonOf(page, "Try again").click();
  await shows(main, "7,200");
});

test("an unknown course, page, group or student, and an empty group, say what to do", async (t) => {
  await call("GroupService/UpdateGroup", { groupId: "empty" });
  const cases = [
    [["absent"], "list of courses"],
    [[courseId, "absent"], "no such page"],
    [[courseId, "group", "absent"], "Check the address"],
    [[courseId, "group", "empty"], "This group has no students"],
    [[courseId, "student", "absent"], "Check the id"],
  ];
  for (const [path, advice] of cases) await shows((await open(t, path)).locator("main"), advice);
});

test("a slow screen says that it is loading, and does not replace a later one", async (t) => {
  const page = await open(t, []);
  const held = await holdNext(page, "GetConceptTree");
  await page.getByRole("link", { name: courseId }).click();
  await page.getByText("Loading…").waitFor();
  await page.getByRole("link", { name: "Students" }).click();
  await shows(page.locator("h1"), "Students");
  const late = page.waitForEvent("requestfinished", (request) =>
    request.url().endsWith("GetConceptTree"),
  );
  await held.continue();
  await late;
  await shows(page.locator(".heat-map"), "Student");
  assert.equal(await page.locator("h1").textContent(), "Students");
});
