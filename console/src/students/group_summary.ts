// What a teacher wants to know of a class.
import type { ConceptProficiencyJson } from "proto/diagnosis_pb";
import type { ReviewJson } from "proto/feed_pb";
import type { GetGroupSummaryResponseJson, GroupStudentJson, SmallGroupJson } from "proto/group_pb";
import { byConcept } from "../concept_tree.ts";
import { count, date, percent, signedPoints, toNumber } from "../format.ts";
import { linked, type Scene, studentName } from "../scene.ts";
import { type Child, h } from "../ui/dom.ts";
import { table } from "../ui/table.ts";
import { bar, card, muted, notice, row, rows } from "../ui/widgets.ts";

export type Summary = GetGroupSummaryResponseJson;

const SHOWN_ROWS = 6;
const SHOWN_STUDENTS = 50;

export const hasAnswers = ({ students = [] }: Summary): boolean =>
  students.some((student) => student.answerCount);

function noLag({ concepts = [] }: Summary): string {
  const comparable = concepts.some(
    (entry) => entry.proficiency !== undefined && entry.courseProficiency !== undefined,
  );
  return comparable
    ? "The group is not clearly behind in any concept."
    : "Too few students of the course have answered to compare with.";
}

function lagsCard({ tree }: Scene, summary: Summary): Child {
  const entries = byConcept(summary.concepts);
  const lag = (conceptId: string): Child => {
    const { proficiency, courseProficiency } = entries.get(conceptId) ?? {};
    return row(
      [
        h("strong", {}, tree.get(conceptId).name),
        h("small", {}, `The course has ${percent(courseProficiency)}`),
      ],
      bar(0, proficiency, toNumber(courseProficiency)),
      h("span", { class: "numeric" }, percent(proficiency)),
    );
  };
  const lagging = summary.laggingConceptIds;
  return card(
    { title: "Behind the course", subtitle: "Gaps that are wider than chance explains." },
    lagging ? rows(lagging.map(lag), SHOWN_ROWS) : muted(noLag(summary)),
  );
}

function smallGroupsCard(scene: Scene, { smallGroups }: Summary): Child {
  const smallGroup = ({ conceptId = "", studentIds = [] }: SmallGroupJson): Child =>
    row([
      h("strong", {}, scene.tree.get(conceptId).name),
      h(
        "span",
        { class: "inline links" },
        studentIds.map((id) => studentName(scene, id, conceptId)),
      ),
    ]);
  return card(
    {
      title: "Teach together",
      subtitle:
        "Up to six students who need the same concept, at a similar level. The commonest need comes first, and nobody is in two groups.",
    },
    smallGroups
      ? rows(smallGroups.map(smallGroup), SHOWN_ROWS)
      : muted("No two students share a need."),
  );
}

export const findings = (scene: Scene, summary: Summary): Child => [
  summary.conceptsAlike &&
    notice(
      "warn",
      "In this course, a student who is good at one concept is about as good at the others. So the needs below mostly show which concepts are hard for everybody, and the overall figure says most about a student.",
    ),
  h("div", { class: "pair" }, lagsCard(scene, summary), smallGroupsCard(scene, summary)),
];

function needsOf(
  scene: Scene,
  { studentId = "", needs = [], answerCount }: GroupStudentJson,
): Child {
  if (!answerCount) return h("span", { class: "muted" }, "Has not answered yet");
  const need = ({ conceptId, proficiency }: ConceptProficiencyJson): Child =>
    linked(
      scene.studentLink?.(studentId, conceptId),
      `${scene.tree.get(conceptId).name} (${percent(proficiency)})`,
    );
  return h("span", { class: "inline links" }, needs.map(need));
}

// Without `startTime`, there are no changes to show.
export function needsCard(
  scene: Scene,
  { students = [] }: Summary,
  startTime: string | undefined,
  controls?: Child,
): Child {
  const change = ({ change, newStudent, lastAnswerTime = "" }: GroupStudentJson): Child =>
    Date.parse(lastAnswerTime) > Date.parse(startTime ?? "")
      ? [
          change !== undefined && signedPoints(change),
          newStudent && h("small", { class: "muted" }, " new"),
        ]
      : "–";
  const hasTimes = startTime !== undefined;
  const list = (part: GroupStudentJson[]): Child =>
    table("Students", part, [
      { title: "Student", loose: true, cell: (student) => studentName(scene, student.studentId) },
      {
        title: "Overall",
        numeric: true,
        minor: true,
        cell: (student) => (student.answerCount ? percent(student.proficiency) : "–"),
      },
      hasTimes && { title: "Change", numeric: true, cell: change },
      {
        title: "Mastered",
        numeric: true,
        minor: true,
        cell: (student) => count(student.masteredCount),
      },
      { title: "Needs help with", loose: true, cell: (student) => needsOf(scene, student) },
      hasTimes && {
        title: "Last answer",
        numeric: true,
        minor: true,
        cell: (student) => date(student.lastAnswerTime),
      },
    ]);
  const rank = (student: GroupStudentJson): number =>
    student.answerCount ? toNumber(student.proficiency) : 2;
  const weakestFirst = students.toSorted((one, other) => rank(one) - rank(other));
  const rest = weakestFirst.slice(SHOWN_STUDENTS);
  const changes = `Changes are in percentage points since ${date(startTime)}, or for a new student since their tenth answer. A dash means no answers in that time.`;
  return card(
    {
      title: "Growth and needs",
      subtitle: `The weakest student comes first. ${hasTimes ? changes : ""}`,
      controls,
    },
    list(weakestFirst.slice(0, SHOWN_STUDENTS)),
    rest.length > 0 &&
      h(
        "details",
        { class: "rest" },
        h("summary", {}, `Show ${count(rest.length)} more`),
        list(rest),
      ),
  );
}

export function reviewList(scene: Scene, reviews: ReviewJson[]): Child {
  if (reviews.length === 0) return muted("No review is due.");
  return table("Reviews", reviews, [
    {
      title: "Student",
      loose: true,
      cell: ({ studentId, conceptId }) => studentName(scene, studentId, conceptId),
    },
    { title: "Concept", loose: true, cell: ({ conceptId }) => scene.tree.get(conceptId).name },
    { title: "Due since", numeric: true, cell: ({ dueTime }) => date(dueTime) },
  ]);
}

export const REVIEWS = {
  title: "Reviews that are due",
  subtitle:
    "Concepts that were mastered and have faded, also since the last answer. The longest due comes first.",
};
