import assert from "node:assert/strict";
import { test } from "node:test";
import { exerciseOnDesk, settled } from "../support/browser.js";
import { call, courseId, open } from "../support/fixture.js";

// Gives the exercise on the desk this record.
async function showRecord(t, record) {
  const page = await open(t, [courseId, "labelling"]);
  const exerciseId = await exerciseOnDesk(page);
  await call("ExerciseService/UpdateExercises", { updates: [{ exerciseId, record }] });
  await page.reload();
  await settled(page);
  assert.equal(await exerciseOnDesk(page), exerciseId);
  return page;
}

test("draws LaTeX in each usual notation, and links to a web address", async (t) => {
  const formulas = String.raw`$a^2$; $$\sqrt b$$; \(x \in \mathbb{R}\); \[\sum_i \pmb{i}\]; T_{1}; \bf \color{red} {\pi_{id}(R)}; \begin{pmatrix}1\\2\end{pmatrix}`;
  const url = "https://example.org/exercises?id=1";
  const page = await showRecord(t, { text: formulas, url });
  assert.equal(await page.locator(".exercise-text math").count(), formulas.split("; ").length);
  assert.equal(await page.locator("mi", { hasText: "ℝ" }).count(), 1);
  assert.equal(
    await page.getByRole("link", { name: "Open the exercise" }).getAttribute("href"),
    url,
  );
});

test("leaves as text the LaTeX that is faulty, defines macros or is too large", async (t) => {
  const text = [
    String.raw`\frac{1`,
    String.raw`\def\a{x}\a`,
    String.raw`\edef\a{xx}\edef\a{\a\a}\a`,
    String.raw`\newcommand{\b}{x}\b`,
    String.raw`\let\c=x\c`,
    String.raw`\message{hello}`,
    String.raw`\fcolorbox{red}{blue}{x}`,
    String.raw`\begin{alignedat}{999999999}x\end{alignedat}`,
    `${"\\sqrt{".repeat(60)}x${"}".repeat(60)}`,
    "\\dots".repeat(300),
  ]
    .map((tex) => `\\(${tex}\\)`)
    .join(" ");
  const page = await showRecord(t, { text });
  assert.equal(await page.locator(".exercise-text").textContent(), text);
});

test("gives LaTeX no links, images or styles, and no room to cover the page", async (t) => {
  const text = String.raw`$\href{https://example.org}{a}$ $\includegraphics{b.png}$ $\htmlStyle{color:red}{c}$ $\rule{999em}{999em}$`;
  const page = await showRecord(t, { text });
  assert.equal(await page.locator(".exercise-text math").count(), 4);
  assert.equal(await page.locator(".exercise-text :is([href], [src], [style])").count(), 0);
  assert.ok(
    (await page.locator(".exercise-text").evaluate((element) => element.scrollHeight)) < 200,
  );
});

test("a long text leaves the concepts in sight, and scrolls by keyboard", async (t) => {
  const page = await showRecord(t, { text: "A line of a long exercise.\n".repeat(100) });
  const { y, height } = await page.getByRole("option").first().boundingBox();
  assert.ok(y + height < page.viewportSize().height);
  await page.keyboard.press("PageDown");
  assert.ok((await page.locator(".exercise-text").evaluate((text) => text.scrollTop)) > 100);
});

test("draws a table, describes a picture, and leaves prices alone", async (t) => {
  const text = String.raw`![A <b>cone</b>](https://example.org/c.png) \begin{tabular}{|c|c|} \hline \( r \) & \( 1 \) \\ \hline x & \\ \hline \end{tabular} It is $25. How much? A: 5$`;
  const shown = (await showRecord(t, { text })).locator(".exercise-text");
  assert.deepEqual(
    await shown.locator("tr").evaluateAll((rows) => rows.map((row) => row.cells.length)),
    [2, 2],
  );
  assert.equal(await shown.locator("math").count(), 2);
  assert.match(
    await shown.textContent(),
    /^Picture: A <b>cone<\/b> .* It is \$25\. How much\? A: 5\$$/,
  );
});
