// Draws a report from the data in its file, with the console's own views.
import type {
  CourseReportJson,
  GroupReportJson,
  ReportJson,
  StudentReportJson,
} from "proto/report_pb";
import { byConcept, ConceptTree } from "../concept_tree.ts";
import { qualityCards } from "../course/quality.ts";
import { optionTable, parameterGlossary, parameterTable } from "../exercises/bank.ts";
import { count, date, interval, percent, plural, signedPoints, toNumber } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import { exerciseName, namesOf, type Scene } from "../scene.ts";
import { growthCard, reasonsCard, withoutLongPause } from "../students/concept_detail.ts";
import { conceptList } from "../students/concept_list.ts";
import { findings, hasAnswers, needsCard, REVIEWS, reviewList } from "../students/group_summary.ts";
import { learnCard, reviewCard } from "../students/next_steps.ts";
import { chart } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { table } from "../ui/table.ts";
import { card, heading, notice } from "../ui/widgets.ts";
import { cohortCard, indented, spreadTable } from "./cohort.ts";

const WEAKEST_CONCEPTS = 5;

interface Page {
  subject?: string;
  summary: string;
  body: Child;
}

function onCourse(scene: Scene, report: CourseReportJson): Page {
  const { tree } = scene;
  const { cohort = {}, notices = [], bank, bankedCount, suspects } = report;
  const spreads = byConcept(cohort.concepts);
  const weakest = tree.leaves
    .flatMap(({ id }) => spreads.get(id) ?? [])
    .filter((spread) => spread.answeredCount)
    .sort((one, other) => toNumber(one.mean) - toNumber(other.mean))
    .slice(0, WEAKEST_CONCEPTS);
  const sample =
    bank && bank.length < toNumber(bankedCount)
      ? ` These are the ${bank.length} most answered of ${count(bankedCount)}.`
      : "";
  const body = [
    notices.map((text) => notice("warn", inPlainWords(text))),
    weakest.length > 0 &&
      card(
        { title: "Weakest concepts" },
        spreadTable("Weakest concepts", weakest, (id) => tree.get(id).name),
      ),
    cohortCard(scene, cohort),
    card(
      {
        title: "All concepts",
        subtitle: "Without answers, proficiency is estimated from related concepts.",
      },
      spreadTable(
        "All concepts",
        tree.concepts.flatMap(({ id }) => spreads.get(id) ?? []),
        (id) => indented(tree.get(id)),
      ),
    ),
    qualityCards(scene, report),
    bank &&
      card(
        {
          title: "Parameters",
          subtitle: `Each exercise on the overall ability, with standard errors.${sample}`,
        },
        parameterTable(scene, bank),
        parameterGlossary(),
      ),
    suspects &&
      card(
        {
          title: "Suspect options",
          subtitle: "Strong students prefer a wrong option of each of these exercises.",
        },
        suspects.map((each) => [h("h3", {}, exerciseName(each.exerciseId)), optionTable(each)]),
      ),
  ];
  return { summary: `It has ${plural(cohort.size, "student")}.`, body };
}

function onGroup(
  scene: Scene,
  { summary = {}, cohort, startTime, trend = [], reviews }: GroupReportJson,
): Page {
  const { tree, threshold } = scene;
  const page = {
    subject: summary.group?.name ?? summary.group?.groupId,
    summary: `It has ${plural(summary.group?.studentCount, "student")}.`,
  };
  if (!hasAnswers(summary))
    return { ...page, body: notice("warn", "Nobody in this group has answered.") };
  const points = trend.map(({ time = "", mean, lower, upper }) => ({
    x: Date.parse(time),
    value: toNumber(mean),
    lower: toNumber(lower),
    upper: toNumber(upper),
    text: `${date(time)}: ${percent(mean)} (${interval(lower, upper)})`,
  }));
  const entries = byConcept(summary.concepts);
  const ifAny = (share: Parameters<typeof percent>[0], words: typeof percent): string =>
    share === undefined ? "–" : words(share);
  const body = [
    findings(scene, summary),
    needsCard(scene, summary, startTime),
    reviews?.reviews && card(REVIEWS, reviewList(scene, reviews.reviews)),
    points.length > 1 &&
      card(
        {
          title: "Over time",
          subtitle:
            "The mean over all concepts, of the students who had answered by then. The band holds the middle 90% of them.",
        },
        chart(points, { title: "The group's proficiency", guide: [threshold, threshold] }),
      ),
    cohortCard(scene, cohort, summary.concepts),
    card(
      { title: "All concepts", subtitle: "Means are over the students who have answers." },
      table(
        "All concepts",
        tree.concepts.flatMap(({ id }) => entries.get(id) ?? []),
        [
          { title: "Concept", loose: true, cell: ({ conceptId }) => indented(tree.get(conceptId)) },
          {
            title: "This group",
            numeric: true,
            cell: ({ proficiency }) => ifAny(proficiency, percent),
          },
          {
            title: "The course",
            numeric: true,
            cell: ({ courseProficiency }) => ifAny(courseProficiency, percent),
          },
          startTime !== undefined && {
            title: "Change",
            numeric: true,
            cell: ({ change }) => ifAny(change, signedPoints),
          },
          {
            title: "Have answered",
            numeric: true,
            minor: true,
            cell: ({ studentCount }) => count(studentCount),
          },
          {
            title: "Have mastered",
            numeric: true,
            minor: true,
            cell: ({ masteredCount }) => count(masteredCount),
          },
        ],
      ),
    ),
  ];
  return { ...page, body };
}

function onStudent(
  scene: Scene,
  {
    student = {},
    mastered: { concepts: mastered = [] } = {},
    review = {},
    details = [],
    exercises = [],
  }: StudentReportJson,
): Page {
  const { tree } = scene;
  const isMastered = ({
    conceptId,
    state,
  }: NonNullable<typeof student.concepts>[number]): boolean =>
    tree.get(conceptId).isLeaf && state === "CONCEPT_STATE_MASTERED";
  const body = [
    card({ title: "All concepts" }, conceptList(scene, { ...student, mastered })),
    mastered.length > 0 && reviewCard(scene, mastered, review, exercises),
    details.map(({ history, explanation = {}, next = {} }) => [
      growthCard(scene, explanation, withoutLongPause(history?.points ?? [])),
      h(
        "div",
        { class: "pair" },
        reasonsCard(scene, explanation, exercises),
        learnCard(scene, explanation.proficiency?.conceptId, next, exercises),
      ),
    ]),
  ];
  const summary = `${student.concepts?.filter(isMastered).length ?? 0} of ${plural(tree.leaves.length, "concept")} are mastered.`;
  return { subject: scene.names.get(student.studentId) ?? student.studentId, summary, body };
}

function draw(report: ReportJson): HTMLElement {
  const { course = {}, group, student, asOfTime } = report;
  const scene = {
    tree: new ConceptTree(report.concepts ?? []),
    threshold: toNumber(report.masteryThreshold),
    names: namesOf(report.names),
  };
  const { subject, summary, body } = student
    ? onStudent(scene, student)
    : group
      ? onGroup(scene, group)
      : onCourse(scene, course);
  const title = subject ? `${subject} in ${report.title}` : (report.title ?? "");
  document.title = title;
  const time = asOfTime ? date(asOfTime) : "each student's last answer";
  const subtitle = `${summary} Proficiency is the expected score on a typical exercise, as of ${time}.`;
  const main = h("main", { class: "report stack" }, heading(title, subtitle), body);
  // Nobody can unfold paper.
  for (const part of main.querySelectorAll(".rest, .glossary")) part.setAttribute("open", "");
  return main;
}

document.body.append(draw(JSON.parse(document.getElementById("report")?.textContent ?? "{}")));
