// The parts of the console that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ConceptTree } from "../../console/src/concept_tree.ts";
import { signedPoints } from "../../console/src/format.ts";
import { inPlainWords } from "../../console/src/plain_words.ts";
import { courseLink, parseRoute, withChoices } from "../../console/src/routes.ts";
import { splitBlocks } from "../../console/src/text/blocks.ts";
import { splitFormulas } from "../../console/src/text/formulas.ts";
import { calendarTicks } from "../../console/src/ui/ticks.ts";
import { guessKind, guessUses } from "../../console/src/upload/guess.ts";
import { seeded } from "./support/random.js";

const ODD = [..."/#%?&=.'\"`$;*\\ \n<>aé字😀", "%2F", "..", "$(echo x)"];

test("finds formulas by their delimiters, and by their commands where there are none", () => {
  const cases = [
    ["Is $x^2$ or $$y$$ more?", ["x^2", "y"]],
    [String.raw`\(a\) and \[b\]`, ["a", "b"]],
    ["It costs $5 and $6, or $ 7 $.", []],
    [String.raw`Pay \$a\$ in C:\\data`, []],
    ["It is $25. How much? A: 5$, or $2x + 1$", ["2x + 1"]],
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
    const { hash } = new URL(
      withChoices(courseLink(courseId, "student", ...ids), { q: ids[0] }),
      "http://localhost/",
    );
    assert.equal(new URLSearchParams(hash.split("?")[1]).get("q"), ids[0]);
    assert.deepEqual(parseRoute(hash), { courseId, view: "student", ids });
  }
});

test("an address that names no course, or is malformed, has no route", () => {
  for (const hash of ["", "#/", "#/course/", "#/other/a", "#/course/%E0"])
    assert.equal(parseRoute(hash), undefined);
});

test("a table's cells may hold matrices", () => {
  const matrix = String.raw`\(\begin{matrix}1&2\\3&4\end{matrix}\)`;
  const text = String.raw`A \begin{tabular}{|p{2cm}|c|}\hline ${matrix} & b \hline \multicolumn{2}{c}{c \& d} \\ \end{tabular}![x [1]]()`;
  assert.deepEqual(splitBlocks(text), [
    "A ",
    { rows: [[matrix, "b"], [String.raw`c \& d`]] },
    { description: "x [1]", url: "" },
  ]);
});

test("any period has from one to six ticks, in order and inside it", () => {
  const random = seeded(4);
  for (let round = 0; round < 500; round++) {
    const from = Date.UTC(2020, 0) + random() * 2e11;
    const to = from + 120_000 * 10 ** (7 * random());
    const times = calendarTicks(from, to).map(([time]) => time);
    assert.ok(times.length >= 1 && times.length <= 6, `${from} to ${to}: ${times}`);
    assert.deepEqual(
      [from, ...times, to],
      [from, ...times, to].sort((one, other) => one - other),
    );
  }
});

test("a message loses what is only for programmers, and keeps the user's own text", () => {
  const cases = {
    'the course has no group "a_b; `c`"; see `cogd groups list`':
      'The course has no group "a_b; `c`".',
    'course "c" has no concepts; send them with UpdateConceptTree': 'Course "c" has no concepts.',
    "updates[0].expected_record: differs": "Expected record: differs.",
    "week_1.csv line 3: occurred_at is unclear; say which with --date-order":
      "week_1.csv line 3: time is unclear. Look at “Dates” on this page.",
  };
  for (const [message, plain] of Object.entries(cases)) assert.equal(inPlainWords(message), plain);
});

test("a file's kind and its columns are guessed from their headings", () => {
  const guess = (...headings) => {
    const preview = {
      columns: headings.map((heading) =>
        /name/i.test(heading) ? { heading, textCount: 3 } : { heading, numberCount: 3, highest: 4 },
      ),
    };
    const kind = guessKind(preview);
    return [kind, ...guessUses(kind, preview).map(({ role, fullMarks }) => role + fullMarks)].join(
      " ",
    );
  };
  assert.equal(
    guess("Name", "Essay (10 pts)", "Quiz", "Average"),
    "KIND_WIDE_RESPONSES student_id exercise10 exercise4 -",
  );
  assert.equal(
    guess("User", "Item", "Correct", "Date"),
    "KIND_RESPONSES student_id exercise_id score occurred_at",
  );
  assert.equal(guess("exercise_id", "concept_id"), "KIND_LABELS exercise_id concept_id");
  assert.equal(guess("concept_id", "name"), "KIND_CONCEPTS concept_id name");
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
  assert.deepEqual(idsOf(tree.search("cl-es")), ["keys"]);
  assert.deepEqual(tree.search(".*"), []);
});
