import assert from "node:assert/strict";
import { test } from "node:test";
import { buttonOf, cardOf, decide, exerciseOnDesk, settled, shows } from "../support/browser.js";
import { STUDENT } from "../support/course.js";
import { call, courseId, open, server, tokens } from "../support/fixture.js";

async function signIn(page, token) {
  await page.locator("input:focus").fill(token);
  await page.keyboard.press("Enter");
}

test("asks for a token, refuses a wrong one, and then opens the address that was asked for", async (t) => {
  const page = await open(t, [courseId, "labelling"], { role: "none" });
  await shows(page.locator("h1"), "needs a token");
  assert.equal(await page.getByRole("alert").count(), 0);
  await signIn(page, "wrong");
  await shows(page.getByRole("alert"), "unknown or revoked");
  await signIn(page, ` ${tokens.write} `);
  await shows(page.locator("h1"), "Labelling");
  await page.reload();
  await shows(page.locator("h1"), "Labelling");

  await buttonOf(page, "Sign out").click();
  await shows(page.locator("h1"), "needs a token");
  assert.equal(
    await page.evaluate(() => JSON.stringify([sessionStorage, localStorage])),
    '[{"cogd-editor":"editor"},{}]',
  );
  assert.deepEqual([await page.title(), new URL(page.url()).hash], ["cogd", "#/"]);
});

test("asks again when the token is revoked", async (t) => {
  const token = await server.createToken("read", "--all-courses", "--name", "brief");
  const page = await open(t, [courseId], { token });
  await shows(page.locator("h1"), courseId);
  const listed = JSON.parse(await server.cogd("tokens", "list", "--format", "json"));
  const { token_id: id } = listed.find(({ name }) => name === "brief");
  await server.cogd("tokens", "revoke", "--token-id", `${id}`);
  await shows(page.getByRole("alert"), "unknown or revoked");
  assert.equal(await page.getByText(courseId).count(), 0);
});

test("says what to do about a token for another course", async (t) => {
  const page = await open(t, [courseId], {
    token: await server.createToken("admin", "--course", "other"),
  });
  await shows(page.getByRole("alert"), "not for this course");
  await shows(page.getByRole("alert"), "Sign out");
});

test("shows only a writer the buttons that write", async (t) => {
  const buttons = { read: [], write: [] };
  for (const role of ["read", "write"]) {
    const page = await open(t, [courseId], { role });
    const screens = {
      Course: "Models",
      Labelling: "Estimated hit rate",
      Flagged: "Wrong key",
      Settings: "Mastery threshold",
    };
    for (const [link, words] of Object.entries(screens)) {
      await page.getByRole("link", { name: new RegExp(`^${link}( \\(|$)`) }).click();
      await shows(page.locator("main"), words);
      await settled(page);
      buttons[role].push(...(await page.locator("main button:visible").allTextContents()));
    }
  }
  assert.deepEqual(buttons.read, ["SkipS"]);
  assert.deepEqual(
    [...new Set(buttons.write)],
    ["Train", "Undo", "AcceptEnter", "Rule outX", "SkipS", "UndoU", "RetrainT", "Retire"],
  );
});

test("gives a student a page that is written for them, and leads nowhere else", async (t) => {
  const token = await server.createToken("read", "--course", courseId, "--student", STUDENT);
  const page = await open(t, [courseId, "settings"], { token });
  await shows(page.locator("h1"), "Your progress");
  await shows(cardOf(page, "Learn next"), "You are ready");
  await settled(page);
  assert.doesNotMatch(await page.locator("main").textContent(), /the student/i);
  assert.equal(await page.locator("main a, [role=alert]").count(), 0);
});

test("gives a reader no keys that write", async (t) => {
  const page = await open(t, [courseId, "labelling"], { role: "read" });
  const methods = [];
  page.on("request", (request) => methods.push(request.url()));
  const { watermark } = (await call("CourseService/GetCourse")).course;
  const first = await exerciseOnDesk(page);
  for (const key of ["Enter", "1", "x", "u", "t"]) await page.keyboard.press(key);
  await decide(page, "s");
  assert.notEqual(await exerciseOnDesk(page), first);
  assert.deepEqual(
    methods.filter((url) => /Update|Start|Reserve/.test(url)),
    [],
  );
  assert.equal((await call("CourseService/GetCourse")).course.watermark, watermark);
});
