import type { ConceptProficiencyJson, StudentProficiencyJson } from "proto/diagnosis_pb";
import type { GetGroupSummaryResponseJson } from "proto/group_pb";
import { type Concept, chapterPath } from "../concept_tree.ts";
import { interval, percent, plural, points, type Real, toNumber } from "../format.ts";
import { courseLink } from "../routes.ts";
import { type Child, h } from "../ui/dom.ts";
import { scroller } from "../ui/table.ts";

export function byConcept<Entry extends { conceptId?: string }>(
  entries: Entry[] = [],
): Map<string | undefined, Entry> {
  return new Map(entries.map((entry) => [entry.conceptId, entry]));
}

// The colour runs from orange at 0 through the page's own at a half to blue at 1.
function shade(share: Real): { class: string; "--strength": string } {
  const lead = toNumber(share) - 0.5;
  return { class: lead < 0 ? "low" : "high", "--strength": percent(2 * Math.abs(lead)) };
}

function studentCell(
  entry: ConceptProficiencyJson | undefined,
  leaf: Concept,
  href: string,
): Child {
  const onclick = (): void => location.assign(href);
  if (!entry?.answers)
    return h("td", { class: "none", title: `${leaf.name}: no answers`, onclick }, "·");
  const { proficiency, lower, upper, answers, state } = entry;
  const title = `${leaf.name}: ${percent(proficiency)} (${interval(lower, upper)}), ${plural(answers, "answer")}`;
  return h(
    "td",
    { ...shade(proficiency), title, onclick },
    `${points(proficiency)}`,
    state === "CONCEPT_STATE_MASTERED" && h("sup", {}, "✓"),
  );
}

function meanRow(name: string, means: Real[]): Child {
  const cell = (mean: Real): Child =>
    mean === undefined ? h("td", { class: "none" }, "·") : h("td", shade(mean), `${points(mean)}`);
  return h("tr", {}, h("th", { scope: "row" }, name), means.map(cell));
}

function chapterRow(leaves: Concept[]): Child {
  const cells: HTMLTableCellElement[] = [];
  for (const [index, leaf] of leaves.entries()) {
    const [chapter, last] = [leaf.chapters.at(-1), cells.at(-1)];
    if (last && chapter === leaves[index - 1]?.chapters.at(-1)) last.colSpan++;
    else cells.push(h(chapter ? "th" : "td", { title: chapterPath(leaf) }, chapter?.name));
  }
  return (
    leaves.some((leaf) => leaf.chapters.length > 0) &&
    h("tr", { class: "chapters" }, h("td"), cells)
  );
}

export function heatMap(
  courseId: string,
  leaves: Concept[],
  students: StudentProficiencyJson[],
  summary?: GetGroupSummaryResponseJson,
): Child {
  const studentRow = ({ studentId = "", concepts }: StudentProficiencyJson): Child => {
    const entries = byConcept(concepts);
    const link = (...conceptId: string[]): string =>
      courseLink(courseId, "student", studentId, ...conceptId);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, h("a", { href: link(), title: studentId }, studentId)),
      leaves.map((leaf) => studentCell(entries.get(leaf.id), leaf, link(leaf.id))),
    );
  };
  const means = byConcept(summary?.concepts);
  const titles = leaves.map(({ name }) =>
    h("th", { scope: "col", title: name }, h("span", {}, name)),
  );
  const grid = h(
    "table",
    { class: leaves.length > 12 ? "heat-map" : "heat-map roomy", "--columns": leaves.length },
    h("colgroup", {}, h("col")),
    h(
      "thead",
      {},
      chapterRow(leaves),
      h("tr", { class: "leaves" }, h("th", { scope: "col" }, "Student"), titles),
    ),
    summary &&
      h(
        "tbody",
        { class: "means" },
        meanRow(
          "This group",
          leaves.map((leaf) => means.get(leaf.id)?.proficiency),
        ),
        meanRow(
          "The course",
          leaves.map((leaf) => means.get(leaf.id)?.courseProficiency),
        ),
      ),
    h("tbody", { class: "students" }, students.map(studentRow)),
  );
  const legend = h(
    "p",
    { class: "legend" },
    h("span", {}, "0%", h("span", { class: "scale" }), "100%"),
    h("span", {}, "✓ mastered"),
    h("span", {}, "· no answers"),
  );
  return [scroller("Proficiency of each student", grid), legend];
}
