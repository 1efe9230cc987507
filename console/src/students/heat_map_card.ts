import type { StudentProficiencyJson } from "proto/diagnosis_pb";
import type { GetGroupSummaryResponseJson } from "proto/group_pb";
import { call } from "../api.ts";
import type { Concept } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { shellWord, toNumber } from "../format.ts";
import type { Child } from "../ui/dom.ts";
import { paged } from "../ui/paged.ts";
import { command, emptyState } from "../ui/states.ts";
import { card, select } from "../ui/widgets.ts";
import { heatMap } from "./heat_map.ts";

// Those who have answered none of the leaves come last.
function weakestFirst(
  students: StudentProficiencyJson[],
  leaves: Concept[],
): StudentProficiencyJson[] {
  const shown = new Set<string | undefined>(leaves.map((leaf) => leaf.id));
  const mean = ({ concepts = [] }: StudentProficiencyJson): number => {
    const answered = concepts.filter((entry) => entry.answers && shown.has(entry.conceptId));
    const sum = answered.reduce((total, entry) => total + toNumber(entry.proficiency), 0);
    return answered.length > 0 ? sum / answered.length : 2;
  };
  return students
    .map((student) => ({ student, mean: mean(student) }))
    .sort((a, b) => a.mean - b.mean)
    .map(({ student }) => student);
}

export async function heatMapCard(
  { courseId, tree }: Context,
  summary?: GetGroupSummaryResponseJson,
): Promise<Child> {
  const groupId = summary?.group?.groupId;
  const view = { chapterId: "", order: "id" };
  const draw = (students: StudentProficiencyJson[]): Child => {
    if (students.length === 0) {
      const importing = command(
        `cogd import --course ${shellWord(courseId)} --responses responses.csv`,
      );
      return emptyState(
        "No students yet",
        "A student appears here with their first response.",
        importing,
      );
    }
    const leaves = tree.leaves.filter(
      (leaf) => !view.chapterId || leaf.chapters.includes(tree.get(view.chapterId)),
    );
    return heatMap(
      courseId,
      leaves,
      view.order === "id" ? students : weakestFirst(students, leaves),
      summary,
    );
  };
  const list = await paged(async (pageToken) => {
    const request = { courseId, groupId, pageToken, pageSize: 50 };
    const reply = await call("DiagnosisService/ListProficiency", request);
    return [reply.students, reply.nextPageToken];
  }, draw);
  const choose = (setting: keyof typeof view) => (value: string) => {
    view[setting] = value;
    list.redraw();
  };
  const chapters = tree.concepts
    .filter((concept) => !concept.isLeaf)
    .map(({ id, name, chapters }): [string, string] => [
      id,
      "\u2003".repeat(chapters.length) + name,
    ]);
  const controls = [
    chapters.length > 0 && select("Chapter", [["", "All"], ...chapters], "", choose("chapterId")),
    select(
      "Order",
      [
        ["id", "By id"],
        ["weakest", "Weakest shown first"],
      ],
      "id",
      choose("order"),
    ),
  ];
  const subtitle = "The expected score on a typical exercise, in percent.";
  return card({ title: "Proficiency", subtitle, controls }, list.element);
}
