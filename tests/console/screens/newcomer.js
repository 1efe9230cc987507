// An installation that starts empty.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  accessibilityFaults,
  answer,
  buttonOf,
  cardOf,
  eventually,
  linkOf,
  openConsole,
  settled,
  shows,
} from "../support/browser.js";
import { browser } from "../support/fixture.js";
import { createCourseAndChoose, importWithConcepts, writeGradebook } from "../support/gradebook.js";
import { Server } from "../support/server.js";

const server = await new Server().start();
after(() => server.remove());
const gradebook = writeGradebook(server.folder);
const responseCount = async (courseId) =>
  (await server.call("CourseService/GetCourse", { courseId })).course.responseCount;

test("a gradebook becomes a class's diagnosis, without a command", async (t) => {
  const page = await openConsole(t, browser, server, {});
  const main = page.locator("main");
  await shows(main, "No courses yet");
  assert.equal(await buttonOf(page, "Sign out").count(), 0);
  await createCourseAndChoose(page, "it's new", gradebook);
  await shows(main, 'column "Q1": score "ill"');
  await shows(main, "For 2 exercises, the full marks are taken to be the highest mark");
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.getByLabel("Full marks of Q5").fill("2");
  await page.keyboard.press("Tab");
  await shows(page.getByRole("alert"), "Look at “Full marks”");
  assert.doesNotMatch(await main.textContent(), /--|_id|_score/);
  await page.getByLabel("Full marks of Q5").fill("4");
  await page.getByLabel("Words for scores").fill("ill=");
  await page.keyboard.press("Tab");
  await buttonOf(page, "Import").waitFor();
  await shows(main, "read 143 responses of 24 students to 6 exercises");
  assert.equal(await responseCount("it's new"), undefined);

  await importWithConcepts(page, "Import");
  const together = await cardOf(page, "Teach together")
    .locator("li", { hasText: "Ratios" })
    .first()
    .locator("a")
    .allTextContents();
  assert.ok(
    [1, 2, 3, 4].every((pupil) => together.includes(`Pupil <b>${pupil}</b>`)),
    `${together}`,
  );

  await linkOf(page, "Course").click();
  await linkOf(page, "Upload").click();
  const buffer = Buffer.from("Student ID,A,B\n1,0,1\n2,0,0\n");
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "Quiz 2.csv", mimeType: "text/csv", buffer });
  await shows(main, "For 1 exercise, the full marks");
  assert.equal(await page.getByRole("textbox", { name: /^Class/ }).inputValue(), "");

  await linkOf(page, "Course").click();
  await buttonOf(page, "Undo import 1").click();
  await answer(page, "Undo the import");
  await shows(main, "This course has no answers yet");
  assert.deepEqual(await server.call("CourseService/GetConceptTree", { courseId: "it's new" }), {});
});

test("a workbook goes on with one concept, and a file that cannot be read says why", async (t) => {
  const page = await openConsole(t, browser, server, {});
  const main = page.locator("main");
  const large = join(server.folder, "large.csv");
  writeFileSync(large, "a".repeat(11 << 20));
  await createCourseAndChoose(page, "book", large);
  await shows(page.getByRole("alert"), "larger than 10 MB");
  const choose = (name, buffer) =>
    page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "text/csv", buffer });
  await choose("scan.csv", Buffer.from("%PDF-1.7"));
  await shows(page.getByRole("alert"), "this is a PDF");

  const list = ["students", "list", "--course", "it's new"];
  await server.cogd(
    "import",
    "--course",
    "it's new",
    "--wide-responses",
    gradebook,
    "--column",
    "student_id=Student ID",
    "--column",
    "student_name=Last name",
    "--exercise-column",
    "Q*",
    "--max-score-in",
    "none",
    "--max-score",
    "4",
    "--max-score-of",
    "Q1=1",
    "--score-word",
    "ill=NA",
  );
  await server.call("CourseService/UpdateConceptTree", {
    courseId: "it's new",
    concepts: [{ conceptId: "all" }],
  });
  assert.match(
    await server.cogd(...list, "--search", "<B>10", "--format", "csv"),
    /\n10,<b>10<\/b>,5,/,
  );
  const book = await server.bytesOf(
    "responses",
    "list",
    "--course",
    "it's new",
    "--format",
    "xlsx",
  );
  await choose("answers.xlsx", book);
  await buttonOf(page, "Import").dblclick();
  await shows(main, "It has 143 new answers");
  await linkOf(page, "See the diagnosis").click({ timeout: 300_000 });
  await shows(page.locator(".heat-map .concept"), "Overall");
  await linkOf(page, "Labelling").click();
  await shows(main, "no concepts to choose between");
  assert.equal(
    (await server.call("ImportService/ListImports", { courseId: "book" })).imports.length,
    1,
  );
});

test("one banner tells of a stopped server and clears by itself, and a job says why it was retried", async (t) => {
  await server.stop();
  server.flags = ["--no-worker"];
  await server.start();
  const page = await openConsole(t, browser, server, { path: ["book"] });
  await buttonOf(page, "Train").click();
  await shows(page.locator("main"), "is waiting for a worker");
  await buttonOf(page, "Cancel").dblclick();
  await server.stop();
  await buttonOf(page, "Cancel the job").click();
  await shows(page.getByRole("dialog").getByRole("alert"), "did not answer");
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal(await page.getByRole("alert").count(), 1));
  await shows(page.getByRole("alert"), "Check that cogd and its Postgres are running");
  await server.start();
  await eventually(async () => assert.equal(await page.getByRole("alert").count(), 0));

  await server.sql(
    "UPDATE jobs SET state = 'running', attempt = 1, lease_expires_at = now() WHERE state = 'waiting'",
  );
  await server.stop();
  server.flags = [];
  await server.start();
  await shows(
    cardOf(page, "Recent jobs"),
    "This took 2 attempts. The one before ended because its worker stopped.",
    300,
  );
  await linkOf(page, "cogd").click();
  await settled(page);
  await shows(page.locator("tr", { hasText: "book" }), "Succeeded");
});
