// The parts of the console that need no browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { ConceptTree } from "../../console/src/concept_tree.ts";
import { shellWord, signedPoints } from "../../console/src/format.ts";
import { courseLink, parseRoute } from "../../console/src/routes.ts";
import { splitFormulas } from "../../console/src/text/formulas.ts";
import { seeded } from "./support/random.js";

const ODD = [..."/#%?&=.'\"`$;*\\ \n<>aé字😀", "%2F", "..", "$(echo x)"];

test("finds formulas by their delimiters, and by their commands where there are none", () => {
  const cases = [
    ["Is $x^2$ or $$y$$ more?", ["x^2", "y"]],
    [String.raw`\(a\) and \[b\]`, ["a", "b"]],
    ["It costs $5 and $6, or $ 7 $.", []],
    [String.raw`Pay \$a\$ in C:\\data`, []],
    ["first_name, a^b and ____", []],
    [String.raw`After T_{1}, add \frac{1}{2} to it`, ["T_{1}", String.raw`\frac{1}{2}`]],
    [
      String.raw`Rows of \bf \color{red} {R\times{S}} | 4`,
      [String.raw`\bf \color{red} {R\times{S}}`],
    ],
    [String.raw`\begin{cases}1\\2\end{cases}.`, [String.raw`\begin{cases}1\\2\end{cases}`]],
    [String.raw`\(never closed`, []],
    [`$${"x".repeat(2001)}$`, []],
    ["$x$ ".repeat(301), Array(300).fill("x")],
  ];
  for (const [text, expected] of cases) {
    assert.deepEqual(
      splitFormulas(text).flatMap(({ formula }) => formula?.tex ?? []),
      expected,
      text,
    );
  }
});

test("a formula between double dollars is a block only on a line of its own", () => {
  const blocks = splitFormulas("Is $$a$$\n$$b$$\n\\[c\\]").flatMap(
    ({ formula }) => formula?.isBlock ?? [],
  );
  assert.deepEqual(blocks, [false, true, true]);
});

test("the pieces of any text add up to that text", () => {
  const random = seeded(1);
  const parts = [
    ...ODD,
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "{",
    "}",
    "_{",
    "\\pi",
    "\\begin{a}",
    "\\end{a}",
  ];
  for (let round = 0; round < 3000; round++) {
    const text = random.text(parts, 30);
    assert.equal(
      splitFormulas(text)
        .map((piece) => piece.source)
        .join(""),
      text,
    );
  }
});

test("any ids come back from a link as they went in", () => {
  const random = seeded(2);
  for (let round = 0; round < 1000; round++) {
    const [courseId, ...ids] = [0, 1, 2].map(() => random.text(ODD, 6));
    const { hash } = new URL(courseLink(courseId, "student", ...ids), "http://localhost/");
    assert.deepEqual(parseRoute(hash), { courseId, view: "student", ids });
  }
});

test("an address that names no course, or is malformed, has no route", () => {
  for (const hash of ["", "#/", "#/course/", "#/other/a", "#/course/%E0"])
    assert.equal(parseRoute(hash), undefined);
});

test("any id is one word to the shell", () => {
  const random = seeded(3);
  const ids = Array.from({ length: 200 }, () => random.text(ODD, 6));
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${ids.map(shellWord).join(" ")}`], {
    encoding: "utf8",
  });
  assert.deepEqual(printed.split("\0").slice(0, -1), ids);
});

test("a change that rounds to nothing has no sign", () => {
  assert.deepEqual(
    [0.031, -0.031, -0.001, undefined].map((share) => signedPoints(share)),
    ["+3", "−3", "0", "0"],
  );
});

const tree = new ConceptTree([
  { conceptId: "outer", parentId: "sql", name: "Outer join" },
  { conceptId: "keys", name: "Clés", description: "What a join matches" },
  { conceptId: "joins", parentId: "sql", name: "Join order" },
  { conceptId: "sql", name: "Queries" },
  { conceptId: "j", parentId: "sql", name: "Join" },
]);
const idsOf = (concepts) => concepts.map((concept) => concept.id);

test("a chapter comes straight before what it holds, whatever the stored order", () => {
  assert.deepEqual(idsOf(tree.concepts), ["keys", "sql", "outer", "joins", "j"]);
});

test("search puts the closest name first, finds only leaves, and ignores case and accents", () => {
  assert.deepEqual(idsOf(tree.search("JOIN ")), ["j", "joins", "outer", "keys"]);
  assert.deepEqual(idsOf(tree.search("queries outer")), ["outer"]);
  assert.deepEqual(idsOf(tree.search("cles")), ["keys"]);
  assert.deepEqual(tree.search(".*"), []);
});
