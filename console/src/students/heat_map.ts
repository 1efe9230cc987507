import type { ConceptProficiencyJson, StudentProficiencyJson } from "proto/diagnosis_pb";
import type { GroupConceptJson } from "proto/group_pb";
import { byConcept, type Concept, chapterPath } from "../concept_tree.ts";
import { interval, percent, plural, points, type Real, shortened, toNumber } from "../format.ts";
import { type Scene, studentName } from "../scene.ts";
import { type Child, h } from "../ui/dom.ts";
import { scroller } from "../ui/table.ts";

const MAX_TITLE_LENGTH = 56;

export interface HeatRow extends StudentProficiencyJson {
  // For a row that is no single student.
  title?: string;
  figures?: Child[];
}

// A heading that sorts the rows.
export interface Sorter {
  sort: () => void;
  direction?: "ascending" | "descending";
}

export interface HeatMap {
  concepts: Concept[];
  rows: HeatRow[];
  means?: GroupConceptJson[];
  // Columns between the students and the concepts.
  figures?: { title: string; minor?: boolean; sorter: Sorter }[];
  byName?: Sorter;
  byConcept?: (conceptId: string) => Sorter;
}

// The colour runs from orange at 0 through the page's own at a half to blue at 1.
function shade(share: Real): { class: string; "--strength": string } {
  const lead = toNumber(share) - 0.5;
  return { class: lead < 0 ? "low" : "high", "--strength": percent(2 * Math.abs(lead)) };
}

function studentCell(
  entry: ConceptProficiencyJson | undefined,
  { name }: Concept,
  href: string | undefined,
): Child {
  const onclick = href ? () => location.assign(href) : undefined;
  if (!entry?.answers)
    return h("td", { class: "none", title: `${name}: no answers`, onclick }, "·");
  const { proficiency, lower, upper, answers, state } = entry;
  const detail = upper ? ` (${interval(lower, upper)}), ${plural(answers, "answer")}` : "";
  return h(
    "td",
    { ...shade(proficiency), title: `${name}: ${percent(proficiency)}${detail}`, onclick },
    `${points(proficiency)}`,
    state === "CONCEPT_STATE_MASTERED" && h("sup", {}, "✓"),
  );
}

function columnTitle(title: string, sorter: Sorter | undefined, className: string): Child {
  const shown = shortened(title, MAX_TITLE_LENGTH);
  const text = h("span", {}, shown);
  return h(
    "th",
    { scope: "col", class: className, title, "aria-sort": sorter?.direction },
    sorter
      ? h(
          "button",
          { type: "button", "aria-label": `Sort by ${shown}`, onclick: sorter.sort },
          text,
        )
      : text,
  );
}

function chapterCells(concepts: Concept[]): HTMLTableCellElement[] {
  const cells: HTMLTableCellElement[] = [];
  for (const [index, concept] of concepts.entries()) {
    const [chapter, last] = [concept.chapters.at(-1), cells.at(-1)];
    if (last && chapter === concepts[index - 1]?.chapters.at(-1)) last.colSpan++;
    else cells.push(h(chapter ? "th" : "td", { title: chapterPath(concept) }, chapter?.name));
  }
  return cells;
}

export function heatMap(scene: Scene, map: HeatMap): Child {
  const { concepts, figures = [] } = map;
  const figureCells = (cells: Child[] = []): Child =>
    figures.map(({ minor }, index) =>
      h("td", { class: minor ? "plain minor" : "plain" }, cells[index]),
    );
  const studentRow = ({ studentId, title, ...row }: HeatRow): Child => {
    const entries = byConcept(row.concepts);
    const link = (conceptId: string): string | undefined =>
      studentId ? scene.studentLink?.(studentId, conceptId) : undefined;
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, title ?? studentName(scene, studentId)),
      figureCells(row.figures),
      concepts.map((concept) => studentCell(entries.get(concept.id), concept, link(concept.id))),
    );
  };
  const means = byConcept(map.means);
  const meanRow = (title: string, key: "proficiency" | "courseProficiency"): Child => {
    const cell = (mean: Real): Child =>
      mean === undefined
        ? h("td", { class: "none" }, "·")
        : h("td", shade(mean), `${points(mean)}`);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, title),
      figureCells(),
      concepts.map(({ id }) => cell(means.get(id)?.[key])),
    );
  };
  const grid = h(
    "table",
    {
      class: concepts.length > 8 ? "heat-map" : "heat-map roomy",
      "--columns": concepts.length,
      "--figures": figures.length,
    },
    h(
      "thead",
      {},
      concepts.some(({ chapters }) => chapters.length > 0) &&
        h("tr", { class: "chapters" }, h("td"), figureCells(), chapterCells(concepts)),
      h(
        "tr",
        { class: "leaves" },
        columnTitle("Student", map.byName, "first"),
        figures.map(({ title, minor, sorter }) =>
          columnTitle(title, sorter, minor ? "plain minor" : "plain"),
        ),
        concepts.map(({ id, name }) => columnTitle(name, map.byConcept?.(id), "concept")),
      ),
    ),
    map.means &&
      h(
        "tbody",
        { class: "means" },
        meanRow("This group", "proficiency"),
        meanRow("The course", "courseProficiency"),
      ),
    h("tbody", { class: "students" }, map.rows.map(studentRow)),
  );
  const legend = h(
    "p",
    { class: "legend" },
    h("span", {}, "0%", h("span", { class: "scale" }), "100%"),
    h("span", {}, "✓ mastered, which takes lasting success and outlasts a small dip"),
    h("span", {}, "· no answers"),
    h("span", { class: "sideways" }, `Scroll sideways for all ${concepts.length} concepts →`),
  );
  const frame = scroller("Proficiency of each student", grid);
  new ResizeObserver(() =>
    frame.classList.toggle("overflowing", frame.scrollWidth > frame.clientWidth + 1),
  ).observe(frame);
  return h("div", { class: "heat stack" }, legend, frame);
}
