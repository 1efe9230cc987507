import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { accessibilityFaults, PHONE } from "../support/browser.js";
import { GROUP, LAGGING, STUDENT } from "../support/course.js";
import { browser, courseId, server } from "../support/fixture.js";

const REPORTS = {
  course: [
    [],
    courseId,
    [
      "Weakest concepts",
      "Proficiency",
      "All concepts",
      "Label coverage",
      "Calibration",
      "Training",
      "Precision",
      "Parameters",
    ],
  ],
  group: [
    ["--group", GROUP.groupId],
    `${GROUP.name} in ${courseId}`,
    [
      "Behind the course",
      "Teach together",
      "Growth and needs",
      "Over time",
      "Proficiency",
      "All concepts",
    ],
  ],
  student: [
    ["--student", STUDENT],
    `${STUDENT} in ${courseId}`,
    [
      "All concepts",
      ...["Growth", "Reasons", "Learn next"].map((part) => `${part} in ${LAGGING.name}`),
    ],
  ],
};

for (const [name, [flags, title, sections]] of Object.entries(REPORTS)) {
  test(`the report on a ${name} opens offline, keeps text as text, and fits a phone and a page`, async (t) => {
    const path = join(server.folder, `${name}.html`);
    await server.cogd("report", "--course", courseId, "--out", path, ...flags);
    const page = await browser.newPage({ offline: true, viewport: PHONE });
    t.after(() => page.close());
    const events = [];
    for (const kind of ["request", "console", "pageerror"])
      page.on(kind, (event) => events.push(event.url?.() ?? event));
    await page.goto(pathToFileURL(path).href);
    assert.equal(await page.locator("h1").textContent(), title);
    const shown = await page.locator("h2").allTextContents();
    assert.deepEqual(
      sections.filter((section) => !shown.includes(section)),
      [],
    );
    assert.equal(await page.locator("main :is(a, b, i, img, script, button)").count(), 0);
    assert.deepEqual(events, [pathToFileURL(path).href]);
    assert.deepEqual(await accessibilityFaults(page), []);
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(await width(), PHONE.width);
    await page.setViewportSize({ width: 720, height: 1000 });
    await page.emulateMedia({ media: "print" });
    assert.equal(await width(), 720);
  });
}
