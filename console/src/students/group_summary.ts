import type { GetGroupSummaryResponseJson, GroupStudentJson, SmallGroupJson } from "proto/group_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, date, percent, signedPoints, toNumber } from "../format.ts";
import { courseLink } from "../routes.ts";
import { type Child, h } from "../ui/dom.ts";
import { paged, slices } from "../ui/paged.ts";
import { Region } from "../ui/states.ts";
import { type Column, table } from "../ui/table.ts";
import { bar, card, muted, select } from "../ui/widgets.ts";
import { byConcept } from "./heat_map.ts";

type Summary = GetGroupSummaryResponseJson;

const DAY_MS = 86_400_000;
const ROWS_PER_PAGE = 6;
const STUDENTS_PER_PAGE = 50;

const studentLink = (courseId: string, studentId = "", ...conceptId: string[]): Child =>
  h("a", { href: courseLink(courseId, "student", studentId, ...conceptId) }, studentId);

async function pagedRows<Item>(items: Item[], row: (item: Item) => Child): Promise<Child> {
  const list = await paged(slices(items, ROWS_PER_PAGE), (shown) =>
    h("ul", { class: "rows" }, shown.map(row)),
  );
  return list.element;
}

export async function lagsCard(
  { tree }: Context,
  { concepts, laggingConceptIds = [] }: Summary,
): Promise<Child> {
  const entries = byConcept(concepts);
  const isComparable = concepts?.some((entry) => entry.courseProficiency !== undefined);
  const row = (conceptId: string): Child => {
    const { proficiency, courseProficiency } = entries.get(conceptId) ?? {};
    return h(
      "li",
      {},
      h(
        "span",
        { class: "name" },
        h("strong", {}, tree.get(conceptId).name),
        h("small", {}, `The course has ${percent(courseProficiency)}`),
      ),
      bar(0, proficiency, toNumber(courseProficiency)),
      h("span", { class: "numeric" }, percent(proficiency)),
    );
  };
  return card(
    { title: "Behind the course", subtitle: "Gaps that are wider than chance explains." },
    laggingConceptIds.length > 0
      ? await pagedRows(laggingConceptIds, row)
      : muted(
          isComparable
            ? "The group is not clearly behind in any concept."
            : "Nobody in the course has answers on a concept yet.",
        ),
  );
}

export async function smallGroupsCard(
  { courseId, tree }: Context,
  { smallGroups = [] }: Summary,
): Promise<Child> {
  const row = ({ conceptId = "", studentIds = [] }: SmallGroupJson): Child => {
    const students = studentIds.map((studentId) => studentLink(courseId, studentId, conceptId));
    const name = h("strong", {}, tree.get(conceptId).name);
    return h(
      "li",
      {},
      h("span", { class: "name" }, name, h("span", { class: "inline links" }, students)),
    );
  };
  return card(
    { title: "Teach together", subtitle: "Students who need the same concept." },
    smallGroups.length > 0
      ? await pagedRows(smallGroups, row)
      : muted("No two students share a need."),
  );
}

async function needsTable(
  { courseId, tree }: Context,
  students: GroupStudentJson[],
  start = 0,
): Promise<Child> {
  const columns: Column<GroupStudentJson>[] = [
    { title: "Student", cell: (student) => studentLink(courseId, student.studentId) },
    {
      title: "Mean",
      numeric: true,
      cell: (student) => (student.answerCount ? percent(student.proficiency) : "–"),
    },
    {
      title: "Change",
      numeric: true,
      cell: ({ change, newStudent, lastAnswerTime = "" }) => {
        if (!(Date.parse(lastAnswerTime) > start)) return "–";
        return [
          change !== undefined && signedPoints(change),
          newStudent && h("small", { class: "muted" }, " new"),
        ];
      },
    },
    {
      title: "Mastered",
      numeric: true,
      minor: true,
      cell: (student) => count(student.masteredCount),
    },
    {
      title: "Needs help with",
      cell: ({ needs = [] }) => tree.names(needs.map(({ conceptId = "" }) => conceptId)),
    },
    { title: "Last answer", minor: true, cell: (student) => date(student.lastAnswerTime) },
  ];
  const list = await paged(slices(students, STUDENTS_PER_PAGE), (shown) =>
    table("Students", shown, columns),
  );
  return list.element;
}

// Changes are measured back from the group's last answer, so a finished course has them too.
export function needsCard(context: Context, { group, students = [] }: Summary): Child {
  const title = "Growth and needs";
  const times = students.flatMap(({ lastAnswerTime }) =>
    lastAnswerTime ? Date.parse(lastAnswerTime) : [],
  );
  if (times.length === 0) {
    const subtitle = "To see changes, send the time of each response.";
    return card({ title, subtitle }, new Region(() => needsTable(context, students)).element);
  }
  const end = Math.max(...times);
  const startOf = (days: string): number => end - Number(days) * DAY_MS;
  const since = (days: string) => async (): Promise<Child> => {
    const startTime = new Date(startOf(days)).toISOString();
    const request = { courseId: context.courseId, groupId: group?.groupId, startTime };
    const reply = await call("GroupService/GetGroupSummary", request);
    return needsTable(context, reply.students ?? [], startOf(days));
  };
  const mostWereActive = (days: string): boolean =>
    2 * times.filter((time) => time > startOf(days)).length >= times.length;
  const firstPeriod = ["30", "90"].find(mostWereActive) ?? "365";
  const region = new Region(since(firstPeriod));
  const periods = ["7", "30", "90", "365"].map((days): [string, string] => [days, `${days} days`]);
  const controls = select("Change over", periods, firstPeriod, (days) =>
    region.refresh(since(days)),
  );
  const subtitle = `Changes are in percentage points, up to ${date(new Date(end).toISOString())}. A dash means no answers in that time. A new student's change is from their tenth answer.`;
  return card({ title, subtitle, controls }, region.element);
}
