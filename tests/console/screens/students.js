import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonOf, cardOf, eventually, settled, shows } from "../support/browser.js";
import { CHAPTERS, GROUP, LAGGING, LEAVES, STUDENT, STUDENTS } from "../support/course.js";
import { call, courseId, open, percent } from "../support/fixture.js";

const { groupId } = GROUP;
const studentId = STUDENT;
const rowsOf = (page) => page.locator(".heat-map .students tr");
const leafEntries = (concepts) =>
  LEAVES.map((leaf) => concepts.find(({ conceptId }) => conceptId === leaf.conceptId));

test("a group's heat map has the API's proficiency of each student in each leaf", async (t) => {
  const page = await open(t, [courseId, "group", groupId]);
  const { students } = await call("DiagnosisService/ListProficiency", { groupId });
  const expected = students.map((student) => [
    student.studentId,
    ...leafEntries(student.concepts).map(
      ({ proficiency, state }) =>
        Math.round(100 * proficiency) + (state === "CONCEPT_STATE_MASTERED" ? "✓" : ""),
    ),
  ]);
  const shown = await rowsOf(page).evaluateAll((rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
  assert.equal(shown.length, GROUP.studentIds.length);
  assert.deepEqual(shown, expected);
  assert.deepEqual(
    await page.locator(".leaves span").allTextContents(),
    LEAVES.map((leaf) => leaf.name),
  );
  await shows(page.getByLabel("Group"), GROUP.name);
});

test("a group's screen says where it lags, whom to teach together, and how each has grown", async (t) => {
  const page = await open(t, [courseId, "group", groupId]);
  await shows(cardOf(page, "Behind the course").locator("li").first(), LAGGING.name);
  await shows(cardOf(page, "Teach together"), LAGGING.name);
  const row = cardOf(page, "Growth and needs").locator("tbody tr").first();
  await shows(row, LAGGING.name);

  await page.getByLabel("Change over").selectOption("90");
  const { students } = await call("GroupService/GetGroupSummary", {
    groupId,
    startTime: "2026-01-06T09:09:00Z",
  });
  // This student starts well, and then meets the concept at which the group lags.
  assert.ok(students[0].newStudent && students[0].change < -0.02);
  await shows(row, `−${Math.round(-100 * students[0].change)} new`);
});

test("every small group can be paged to", async (t) => {
  const large = { groupId: "large" };
  await call("GroupService/UpdateGroup", { ...large, students: { studentIds: STUDENTS } });
  t.after(() => call("GroupService/DeleteGroup", large));
  const { smallGroups } = await call("GroupService/GetGroupSummary", large);
  assert.ok(smallGroups.length > 6);
  const card = cardOf(await open(t, [courseId, "group", large.groupId]), "Teach together");
  for (let shown = 6; shown < smallGroups.length; shown += 6) {
    await eventually(async () => assert.equal(await card.locator("li").count(), shown));
    await buttonOf(card, "Show more").click();
  }
  await eventually(async () => assert.equal(await card.locator("li").count(), smallGroups.length));
});

test("all students can be paged through, narrowed to a chapter and sorted", async (t) => {
  const page = await open(t, [courseId, "group"]);
  for (const length of [100, STUDENTS.length]) {
    await buttonOf(page, "Show more").click();
    await eventually(async () => assert.equal(await rowsOf(page).count(), length));
  }
  assert.equal(await buttonOf(page, "Show more").count(), 0);
  assert.deepEqual(await rowsOf(page).locator("th").allTextContents(), STUDENTS);

  await page.getByLabel("Chapter").selectOption(CHAPTERS[1].conceptId);
  await page.getByLabel("Order").selectOption("weakest");
  assert.deepEqual(
    await page.locator(".leaves span").allTextContents(),
    LEAVES.slice(3).map((leaf) => leaf.name),
  );
  const sums = await rowsOf(page).evaluateAll((rows) =>
    rows.map((row) =>
      [...row.cells].slice(1).reduce((sum, cell) => sum + Number.parseInt(cell.textContent, 10), 0),
    ),
  );
  // Each of the three cells is rounded.
  assert.ok(
    sums.every((sum, index) => index === 0 || sum >= sums[index - 1] - 3),
    `${sums}`,
  );

  await page.getByLabel("Group").selectOption(groupId);
  await page.reload();
  await eventually(async () => assert.equal(await rowsOf(page).count(), GROUP.studentIds.length));
});

test("a cell leads to the student's growth in its concept, and to the reasons", async (t) => {
  const page = await open(t, [courseId, "group", groupId]);
  await rowsOf(page).first().locator("td").nth(LEAVES.indexOf(LAGGING)).click();
  await shows(page.locator("h1"), STUDENT);
  const { conceptId } = LAGGING;
  const { proficiency, answers } = await call("DiagnosisService/ExplainProficiency", {
    studentId,
    conceptId,
  });
  const growth = cardOf(page, `Growth in ${LAGGING.name}`);
  await shows(growth, `${percent(proficiency.proficiency)} 90% interval`);
  await shows(growth, `–${percent(proficiency.upper)}, from 10 answers`);
  assert.deepEqual(
    await cardOf(page, "Reasons").locator("li strong").allTextContents(),
    answers.map((answer) => answer.exerciseId),
  );

  const request = { studentId, conceptIds: [conceptId], maxPoints: 100 };
  const history = (await call("DiagnosisService/GetProficiencyHistory", request)).points.map(
    (point) => point.concepts[0],
  );
  const drawn = (shape) =>
    growth.locator(shape).evaluate((element) => [...element.points].map(({ y }) => 1 - y / 100));
  const expected = [
    ...history.map((entry) => entry.proficiency),
    ...history.map((entry) => entry.upper),
    ...history.map((entry) => entry.lower).reverse(),
  ];
  const actual = [...(await drawn("polyline")), ...(await drawn("polygon"))];
  assert.equal(actual.length, expected.length);
  assert.ok(actual.every((share, index) => Math.abs(share - expected[index]) < 1e-4));
});

test("a student's screen says what to learn and to review next", async (t) => {
  const page = await open(t, [courseId, "student", studentId]);
  for (const [name, goal] of [
    ["Learn next", "GOAL_LEARN"],
    ["Review next", "GOAL_REVIEW"],
  ]) {
    const { exercises } = await call("DiagnosisService/SelectNextExercises", {
      studentId,
      goal,
      count: 3,
    });
    await shows(cardOf(page, name), exercises[0].explanation);
    assert.deepEqual(
      await cardOf(page, name).locator("li strong").allTextContents(),
      exercises.map((entry) => entry.exerciseId),
    );
  }
  await shows(cardOf(page, "Concepts"), "✓ Mastered");
  await shows(page.getByRole("link", { name: GROUP.name }), GROUP.name);

  await page.getByLabel("As of").selectOption("now");
  const today = new Date().toLocaleDateString("en-GB", {
    month: "short",
    year: "numeric",
    timeZone: "UTC",
  });
  await shows(page.locator(".axis span").last(), today);
});

test("the keyboard alone finds a student and walks through the concepts", async (t) => {
  const page = await open(t, [courseId, "group"]);
  const tabTo = async (selector) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 8, `Tab does not reach ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("input");
  await page.keyboard.type(`${STUDENTS[1]}\n`);
  await shows(page.locator("h1"), STUDENTS[1]);
  await settled(page);
  await tabTo("[type=radio]");
  const visited = new Set();
  for (const _ of [...CHAPTERS, ...LEAVES]) {
    await page.keyboard.press("ArrowDown");
    const name = await page.locator("label:has(:focus) .name > span").textContent();
    await shows(page.locator("h2"), `Growth in ${name}`);
    visited.add(name);
  }
  assert.equal(visited.size, CHAPTERS.length + LEAVES.length);
  await shows(cardOf(page, "Concepts"), `Needs ${LAGGING.name}`);
});
