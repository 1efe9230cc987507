// The students of a course or a group, as the server sorts, searches and pages them.

import type { GroupConceptJson } from "proto/group_pb";
import type { ListedStudentJson, ListStudentsRequest_OrderJson } from "proto/student_pb";
import { call } from "../api.ts";
import { byConcept } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { count, date, points } from "../format.ts";
import { sceneOf } from "../reading.ts";
import { type Choices, choose, chosen, courseLink } from "../routes.ts";
import type { Child } from "../ui/dom.ts";
import type { Option } from "../ui/fields.ts";
import { choice, pager, readPage, searchBox, select } from "../ui/lists.ts";
import { Live } from "../ui/live.ts";
import { card, emptyState, linkButton, notice } from "../ui/widgets.ts";
import { heatMap, type Sorter } from "./heat_map.ts";

const PAGE_SIZE = 50;
const MAX_BATCH_ENTRIES = 100_000;

// The choice `order` is one of these, or "concept:" and an id. A minus sign before it reverses it.
const ORDERS: Record<string, ListStudentsRequest_OrderJson> = {
  overall: "ORDER_PROFICIENCY",
  mastered: "ORDER_MASTERED",
  answers: "ORDER_ANSWERS",
  last: "ORDER_LAST_ANSWER",
};
const ORDER_NAMES: Option[] = [
  ["", "By name"],
  ["overall", "Weakest first"],
  ["-overall", "Strongest first"],
  ["answers", "Fewest answers first"],
  ["last", "Longest away first"],
];

export interface Audience {
  groupId?: string;
  // Default: each student's last answer.
  asOfTime?: () => string | undefined;
  readMeans?: () => Promise<GroupConceptJson[] | undefined>;
}

const chosenChapter = ({ tree }: Context): string =>
  tree.concepts.find(({ id }) => id === chosen("chapter"))?.id ?? "";

async function readRanking(context: Context, { groupId, ...audience }: Audience) {
  const { courseId, tree } = context;
  const asOfTime = audience.asOfTime?.();
  const column = chosen("order").replace(/^-/, "");
  const conceptId =
    column === "overall" ? chosenChapter(context) : column.match(/^concept:(.*)/s)?.[1];
  const request = {
    courseId,
    groupId,
    asOfTime,
    query: chosen("q"),
    order: conceptId ? "ORDER_PROFICIENCY" : ORDERS[column],
    conceptId,
    descending: chosen("order").startsWith("-"),
    pageSize: Math.min(PAGE_SIZE, Math.floor(MAX_BATCH_ENTRIES / tree.concepts.length)),
  } as const;
  const listed = await readPage((pageToken) =>
    call("StudentService/ListStudents", { ...request, pageToken }),
  );
  const studentIds = listed.students?.map(({ studentId = "" }) => studentId);
  const [{ students: diagnoses = [] }, means] = await Promise.all([
    call("DiagnosisService/BatchGetProficiency", { courseId, studentIds, asOfTime }),
    audience.readMeans?.(),
  ]);
  return { ...listed, diagnoses, means, asOfTime, address: location.hash };
}

type Ranking = Awaited<ReturnType<typeof readRanking>>;

function nobody({ courseId, mayWrite }: Context): Child {
  if (chosen("q")) return emptyState("No student matches", "Try a part of the id or the name.");
  const upload = mayWrite && linkButton("Upload answers", courseLink(courseId, "upload"));
  return emptyState("No students yet", "A student appears here with their first answer.", upload);
}

function rankingView(context: Context, ranking: Ranking, resort: (order: string) => void): Child {
  const { students = [], diagnoses, means, asOfTime } = ranking;
  const behind =
    ranking.catchingUp &&
    notice(
      "plain",
      "The list is being brought up to date, so it may lack students or be out of order.",
    );
  if (students.length === 0) return behind || nobody(context);
  const chapterId = chosenChapter(context);
  const sorter = (column: string): Sorter => ({
    sort: () => resort(chosen("order") === column ? `-${column}` : column),
    direction: { [column]: "ascending" as const, [`-${column}`]: "descending" as const }[
      chosen("order")
    ],
  });
  const rowOf = (student: ListedStudentJson, place: number) => {
    const chapter = byConcept(diagnoses[place]?.concepts).get(chapterId);
    const overall = chapter
      ? chapter.answers
        ? chapter.proficiency
        : undefined
      : student.proficiency;
    const figures = [
      overall === undefined ? "·" : `${points(overall)}`,
      count(student.masteredCount),
      count(student.answerCount),
      date(student.lastAnswerTime),
    ];
    return { ...diagnoses[place], figures };
  };
  const hasTimes = students.some((student) => student.lastAnswerTime);
  const choices: Choices = { at: asOfTime || !hasTimes ? "" : "last" };
  return [
    behind,
    heatMap(sceneOf(context, students, choices), {
      concepts: context.tree.leavesOf(chapterId),
      rows: students.map(rowOf),
      means,
      figures: [
        {
          title: chapterId ? "Chapter" : context.tree.leaves.length > 1 ? "Overall" : "Mean",
          sorter: sorter("overall"),
        },
        { title: "Mastered", minor: true, sorter: sorter("mastered") },
        { title: "Answers", minor: true, sorter: sorter("answers") },
        ...(hasTimes ? [{ title: "Last answer", minor: true, sorter: sorter("last") }] : []),
      ],
      byName: sorter(""),
      byConcept: (conceptId) => sorter(`concept:${conceptId}`),
    }),
    pager(students.length, ranking.nextPageToken),
  ];
}

export function rankingCard(context: Context, audience: Audience): Child {
  const { tree, signal, stamp } = context;
  const resort = (order: string): void => {
    choose({ order });
    showOrder();
    list.refresh();
  };
  const list = new Live(signal, {
    load: () => readRanking(context, audience),
    draw: (ranking) => rankingView(context, ranking, resort),
    stamp,
  });
  const order = select("Order", [...ORDER_NAMES, ["column", "By a column"]], "", resort);
  const showOrder = (): void => {
    const control = order.querySelector("select") as HTMLSelectElement;
    control.lastElementChild?.toggleAttribute("disabled", true);
    control.value = ORDER_NAMES.some(([value]) => value === chosen("order"))
      ? chosen("order")
      : "column";
  };
  showOrder();
  const openOnlyMatch = (query: string): void => {
    const links = [...list.element.querySelectorAll<HTMLAnchorElement>(".students a")];
    (links.length === 1 ? links[0] : links.find((link) => link.title === query))?.click();
  };
  const chapters = tree.concepts.filter((concept) => !concept.isLeaf);
  const controls = [
    searchBox("Find", "Name or id", list.refresh, openOnlyMatch),
    chapters.length > 0 &&
      choice("Chapter", "chapter", [["", "All"], ...tree.options(chapters)], list.refresh),
    order,
  ];
  const time = audience.asOfTime?.() ? "today" : "at each student's last answer";
  return card(
    {
      title: "Proficiency",
      subtitle: `The expected score on a typical exercise, in percent, ${time}.`,
      controls,
    },
    list.element,
  );
}
