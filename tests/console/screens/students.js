import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answer,
  buttonOf,
  cardOf,
  eventually,
  isInSight,
  linkOf,
  PHONE,
  settled,
  shows,
} from "../support/browser.js";
import {
  CHAPTERS,
  EXERCISES,
  GROUP,
  LAGGING,
  LEAVES,
  STUDENT,
  STUDENTS,
} from "../support/course.js";
import { call, courseId, open, percent } from "../support/fixture.js";

const { groupId } = GROUP;
const studentId = STUDENT;
const rowsOf = (page) => page.locator(".heat-map .students tr");
const idsOn = (page) => rowsOf(page).locator("th").allTextContents();
const titlesOf = (page) =>
  page.locator(".leaves .concept").evaluateAll((cells) => cells.map((cell) => cell.title));
const leafEntries = (concepts) =>
  LEAVES.map((leaf) => concepts.find(({ conceptId }) => conceptId === leaf.conceptId));

test("a group's heat map has the API's proficiency of each student in each leaf", async (t) => {
  const page = await open(t, [courseId, "group", groupId]);
  await page.getByLabel("As of").selectOption("last");
  await shows(cardOf(page, "Proficiency"), "at each student's last answer");
  await settled(page);
  const { students } = await call("DiagnosisService/ListProficiency", { groupId });
  const expected = students.map((student) => [
    student.studentId,
    ...leafEntries(student.concepts).map(
      ({ proficiency, state }) =>
        Math.round(100 * proficiency) + (state === "CONCEPT_STATE_MASTERED" ? "✓" : ""),
    ),
  ]);
  const shown = await rowsOf(page).evaluateAll((rows) =>
    rows.map((row) =>
      [...row.querySelectorAll("th, td:not(.plain)")].map((cell) => cell.textContent),
    ),
  );
  assert.equal(shown.length, GROUP.studentIds.length);
  assert.deepEqual(shown, expected);
  assert.deepEqual(
    await titlesOf(page),
    LEAVES.map((leaf) => leaf.name),
  );
  await shows(page.getByLabel("Group", { exact: true }), GROUP.name);
});

test("a group's screen says where it lags, whom to teach together, and how each has grown", async (t) => {
  const page = await open(t, [courseId, "group", groupId]);
  await shows(cardOf(page, "Behind the course").locator("li").first(), LAGGING.name);
  await shows(cardOf(page, "Teach together"), LAGGING.name);
  const row = cardOf(page, "Growth and needs").locator("tbody tr").filter({ hasText: STUDENT });
  await shows(row, LAGGING.name);

  await page.getByLabel("Change over").selectOption("90");
  const { students } = await call("GroupService/GetGroupSummary", {
    groupId,
    startTime: "2026-01-06T09:09:00Z",
    asOfTime: new Date().toISOString(),
  });
  // This student starts well, and then meets the concept at which the group lags.
  assert.ok(students[0].newStudent && students[0].change < -0.02);
  await shows(row, `−${Math.round(-100 * students[0].change)} new`);
});

test("a need leads to its evidence and to a next step on it", async (t) => {
  const page = await open(t, [courseId, "group", groupId], { viewport: PHONE });
  const need = cardOf(page, "Growth and needs")
    .locator("tr")
    .filter({ hasText: STUDENT })
    .locator(".links a")
    .first();
  await need.scrollIntoViewIfNeeded();
  assert.ok(await isInSight(need));
  await need.click();
  await shows(page.locator("h2"), `Growth in ${LAGGING.name}`);
  const { conceptId } = LAGGING;
  const onConcept = EXERCISES.filter(({ leaf }) => leaf === LAGGING).map(
    ({ exerciseId }) => exerciseId,
  );
  const reasons = await cardOf(page, "Reasons").locator("li strong").allTextContents();
  assert.equal(reasons.length, EXERCISES.length);
  assert.deepEqual(reasons.slice(0, onConcept.length).sort(), onConcept.sort());
  await shows(cardOf(page, "Reasons").locator("li").last(), " · on =1+1");
  await cardOf(page, "Reasons").getByText("Whole text").first().click();
  await shows(cardOf(page, "Reasons").locator(".full"), "About fractions");
  const request = {
    studentId,
    goal: "GOAL_LEARN",
    conceptIds: [conceptId],
    count: 3,
    asOfTime: new Date().toISOString(),
    constraints: { newExerciseShare: 0 },
  };
  const { exercises = [] } = await call("DiagnosisService/SelectNextExercises", request);
  assert.deepEqual(
    await cardOf(page, "Learn next").locator("li strong").allTextContents(),
    exercises.map((each) => each.exerciseId),
  );
  await shows(cardOf(page, "Learn next"), `Learn next in ${LAGGING.name}`);
});

test("every small group can be reached", async (t) => {
  const large = { groupId: "large" };
  await call("GroupService/UpdateGroup", { ...large, students: { studentIds: STUDENTS } });
  t.after(() => call("GroupService/DeleteGroup", large));
  const { smallGroups } = await call("GroupService/GetGroupSummary", {
    ...large,
    asOfTime: new Date().toISOString(),
  });
  assert.ok(smallGroups.length > 6);
  const card = cardOf(await open(t, [courseId, "group", large.groupId]), "Teach together");
  await card.locator("summary").click();
  assert.equal(await card.locator("li:visible").count(), smallGroups.length);
});

test("a ranking is of the whole course, and Back and a reload return to it", async (t) => {
  const page = await open(t, [courseId, "group"]);
  await eventually(async () => assert.deepEqual(await idsOn(page), STUDENTS.slice(0, 50)));
  const { students } = await call("DiagnosisService/ListProficiency", { pageSize: 1000 });
  const rankedBy = (figure) =>
    students.toSorted((one, other) => figure(one) - figure(other)).map((each) => each.studentId);
  const weakest = rankedBy(({ concepts }) =>
    leafEntries(concepts).reduce((sum, entry) => sum + entry.proficiency, 0),
  );
  await page.getByLabel("Order").selectOption({ label: "Weakest first" });
  await eventually(async () =>
    assert.deepEqual((await idsOn(page)).slice(0, 10), weakest.slice(0, 10)),
  );

  await page.getByLabel("Chapter", { exact: true }).selectOption(CHAPTERS[1].conceptId);
  await eventually(async () =>
    assert.deepEqual(
      await titlesOf(page),
      LEAVES.slice(3).map((leaf) => leaf.name),
    ),
  );
  const strongest = rankedBy(({ concepts }) => -leafEntries(concepts)[4].proficiency);
  for (const direction of ["ascending", "descending"]) {
    await page.getByTitle(LEAVES[4].name, { exact: true }).getByRole("button").press("Enter");
    await page.locator(`[aria-sort=${direction}].concept :focus`).waitFor();
  }
  assert.equal((await idsOn(page))[0], strongest[0]);

  await linkOf(page, "Next").click();
  await shows(page.locator(".pager"), "51–100");
  await settled(page);
  const second = await idsOn(page);
  assert.ok(Math.abs(strongest.indexOf(second[20]) - 70) <= 2);
  const link = rowsOf(page).last().getByRole("link");
  await link.focus();
  const scrolled = await page.evaluate(() => scrollY);
  assert.ok(scrolled > 300);
  await page.keyboard.press("Enter");
  await shows(page.locator("h1"), second.at(-1));
  for (const goBack of [() => page.goBack(), () => page.reload()]) {
    await goBack();
    await eventually(async () =>
      assert.deepEqual([await idsOn(page), await page.evaluate(() => scrollY)], [second, scrolled]),
    );
  }
});

test("a student is found by a part of an id or a name, in any case", async (t) => {
  const page = await open(t, [courseId, "group"]);
  await page.getByLabel("Find").fill(" S219 ");
  await page.keyboard.press("Enter");
  await shows(page.locator("h1"), STUDENTS.at(-1));
  await buttonOf(page, "Name").click();
  await answer(page, "Save", { Name: "Élève <b>neuf</b>" });
  t.after(() =>
    call("StudentService/UpdateStudentNames", { names: [{ studentId: STUDENTS.at(-1) }] }),
  );
  await shows(page.locator("h1"), "Élève <b>neuf</b>");
  await page.goBack();
  await page.getByLabel("Find").fill("eleve");
  await eventually(async () => assert.deepEqual(await idsOn(page), ["Élève <b>neuf</b>"]));
});

test("a cell leads to the student's growth, on a calendar that touch and keys can read", async (t) => {
  const page = await open(t, [courseId, "group"], { hasTouch: true });
  await rowsOf(page).first().locator("td:not(.plain)").nth(LEAVES.indexOf(LAGGING)).click();
  await shows(page.locator("h1"), STUDENT);
  const { conceptId } = LAGGING;
  const request = { studentId, conceptIds: [conceptId], maxPoints: 200 };
  const { points } = await call("DiagnosisService/GetProficiencyHistory", request);
  const history = points.map((point) => point.concepts[0]);
  const growth = cardOf(page, `Growth in ${LAGGING.name}`);
  await shows(growth, `${percent(history.at(-1).proficiency)} 90% interval`);
  await shows(growth, `–${percent(history.at(-1).upper)}, from 10 answers`);

  const drawn = (shape) =>
    growth
      .locator(shape)
      .evaluate((element) => [...element.points].map(({ x, y }) => [x / 100, 1 - y / 100]));
  const times = points.map((point) => Date.parse(point.asOfTime));
  const trace = (key) =>
    history.map((entry, place) => [
      (times[place] - times[0]) / (times.at(-1) - times[0]),
      entry[key],
    ]);
  const expected = [...trace("proficiency"), ...trace("upper"), ...trace("lower").reverse()].flat();
  const actual = [...(await drawn("polyline")), ...(await drawn("polygon"))].flat();
  assert.equal(actual.length, expected.length);
  assert.ok(actual.every((share, index) => Math.abs(share - expected[index]) < 1e-4));
  assert.deepEqual(await growth.locator(".tick-label").allTextContents(), ["16 Mar", "30 Mar"]);

  await growth.getByRole("slider").tap({ position: { x: 1, y: 50 } });
  await shows(growth.locator(".reading"), "2 Mar 2026, 09:09");
  await growth.getByRole("slider").press("ArrowRight");
  await shows(growth.locator(".reading"), `9 Mar 2026, 09:00: ${percent(history[10].proficiency)}`);

  await page.getByLabel("Period").selectOption("30");
  const { student } = await call("DiagnosisService/Diagnose", {
    studentId,
    asOfTime: "2026-03-07T09:09:00Z",
  });
  const change = history.at(-1).proficiency - leafEntries(student.concepts)[1].proficiency;
  await shows(
    growth,
    `From 7 Mar 2026 to 6 Apr 2026, the change is −${Math.round(-100 * change)} points`,
  );
});

test("the keyboard walks through the concepts, each of which has one state as of today", async (t) => {
  const page = await open(t, [courseId, "student", studentId]);
  assert.equal(await page.getByLabel("As of").locator(":checked").textContent(), "Today");
  await shows(page.locator("h2"), `Growth in ${LAGGING.name}`);
  await shows(page.getByRole("link", { name: GROUP.name }), GROUP.name);
  await page.locator("[type=radio]:checked").focus();
  const visited = new Set();
  for (const _ of [...CHAPTERS, ...LEAVES]) {
    await page.keyboard.press("ArrowDown");
    const name = await page.locator("label:has(:focus) .name > span").textContent();
    await shows(page.locator("h2"), `Growth in ${name}`);
    visited.add(name);
  }
  assert.equal(visited.size, CHAPTERS.length + LEAVES.length);
  const { student } = await call("DiagnosisService/Diagnose", {
    studentId,
    asOfTime: new Date().toISOString(),
  });
  const states = await cardOf(page, "Concepts").locator(".leaf small").allTextContents();
  assert.deepEqual(
    states.map((text) => text.startsWith("✓ Mastered")),
    leafEntries(student.concepts).map(({ state }) => state === "CONCEPT_STATE_MASTERED"),
  );
  assert.match(states[1], /^(Not yet mastered: it is below 80%|Faded)/);
});

test("a wrong address, and a group that is empty or has no answers, say what is the matter", async (t) => {
  await call("GroupService/UpdateGroup", { groupId: "empty" });
  await call("GroupService/UpdateGroup", { groupId: "typos", addedStudentIds: ["x", "y"] });
  const cases = [
    [["absent"], "list of courses"],
    [[courseId, "absent"], "no such page"],
    [[courseId, "group", "absent"], "Check the address"],
    [[courseId, "group", "empty"], "This group has no students"],
    [[courseId, "group", "typos"], "Nobody in this group has answered"],
    [[courseId, "student", "absent"], "Find a student"],
    [[courseId, "exercise", "absent"], "no such exercise"],
  ];
  for (const [path, advice] of cases) {
    const main = (await open(t, path)).locator("main");
    await shows(main, advice);
    assert.doesNotMatch(await main.textContent(), /not clearly behind|`|\w_id/);
  }
});
