// Any number of students, as a whole.
import type { GroupConceptJson } from "proto/group_pb";
import type { Cohort_SpreadJson, CohortJson } from "proto/report_pb";
import type { Concept } from "../concept_tree.ts";
import { count, interval, percent, toNumber } from "../format.ts";
import type { Scene } from "../scene.ts";
import { type HeatRow, heatMap } from "../students/heat_map.ts";
import { type Child, h } from "../ui/dom.ts";
import { table } from "../ui/table.ts";
import { bar, card } from "../ui/widgets.ts";

// As many as fit across a printed page.
const MAX_COLUMNS = 16;
const MAX_LEAVES = 3 * MAX_COLUMNS;

export function cohortCard(
  scene: Scene,
  cohort: CohortJson = {},
  means?: GroupConceptJson[],
): Child {
  const { tree } = scene;
  const chapters = tree.concepts.filter((concept) => concept.chapters.length === 0);
  const all = tree.leaves.length > MAX_LEAVES && chapters.length > 1 ? chapters : tree.leaves;
  const meanOf = new Map(
    cohort.concepts?.map((spread) => [spread.conceptId, toNumber(spread.mean)]),
  );
  const weakest = new Set(
    all
      .toSorted((one, other) => toNumber(meanOf.get(one.id)) - toNumber(meanOf.get(other.id)))
      .slice(0, MAX_LEAVES),
  );
  const concepts = all.filter((concept) => weakest.has(concept));
  let stronger = 0;
  const rows = (cohort.rows ?? []).map(({ size, student }): HeatRow => {
    const first = stronger + 1;
    stronger += toNumber(size);
    return {
      ...student,
      title: student?.studentId ? undefined : `Ranks ${count(first)}–${count(stronger)}`,
    };
  });
  const blocks = Map.groupBy(concepts, (_, place) => Math.floor(place / MAX_COLUMNS));
  const subtitle = `In percent, with the strongest students first${concepts.length < all.length ? `, in the ${concepts.length} weakest topics` : ""}.`;
  return (
    rows.length > 0 &&
    card(
      { title: "Proficiency", subtitle },
      [...blocks.values()].map((block) => heatMap(scene, { concepts: block, rows, means })),
    )
  );
}

export const indented = ({ name, chapters, isLeaf }: Concept): Child =>
  h(isLeaf ? "span" : "strong", { class: "indented", "--depth": chapters.length }, name);

export function spreadTable(
  label: string,
  spreads: Cohort_SpreadJson[],
  name: (conceptId?: string) => Child,
): Child {
  return table(label, spreads, [
    { title: "Concept", loose: true, cell: ({ conceptId }) => name(conceptId) },
    { title: "Mean", numeric: true, cell: ({ mean }) => percent(mean) },
    {
      title: "Middle 90% of students",
      minor: true,
      cell: ({ lower, upper, mean }) =>
        h("div", { class: "inline" }, bar(lower, upper, toNumber(mean)), interval(lower, upper)),
    },
    { title: "Have mastered", numeric: true, cell: ({ masteredShare }) => percent(masteredShare) },
    {
      title: "Have answered",
      numeric: true,
      minor: true,
      cell: ({ answeredCount }) => count(answeredCount),
    },
  ]);
}
