// How one student's proficiency in one concept grew, and the answers that it rests on.
import type { AnswerEffectJson, HistoryPointJson } from "proto/diagnosis_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { ConceptTree } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { date, interval, percent, plural, signedPoints, toNumber } from "../format.ts";
import { exerciseName, exerciseText, readExercises } from "../text/exercises.ts";
import { type ChartPoint, chart } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, card, muted } from "../ui/widgets.ts";

export interface StudentRequest {
  courseId: string;
  studentId: string;
  asOfTime: string | undefined;
}

function chartPoint({
  responseCount,
  asOfTime,
  concepts: [entry] = [],
}: HistoryPointJson): ChartPoint {
  return {
    value: toNumber(entry?.proficiency),
    lower: toNumber(entry?.lower),
    upper: toNumber(entry?.upper),
    label: asOfTime ? date(asOfTime) : plural(responseCount, "response"),
  };
}

function reason(
  tree: ConceptTree,
  answer: AnswerEffectJson,
  exercise: ExerciseJson | undefined,
): Child {
  const score = toNumber(answer.score);
  const result = { 0: "Wrong", 1: "Right" }[score] ?? `Scored ${percent(score)}`;
  const other = answer.conceptId ? tree.get(answer.conceptId).name : "another concept";
  const detail = [result, date(answer.occurredAt), !answer.onConcept && `on ${other}`];
  return h(
    "li",
    {},
    h(
      "div",
      { class: "name" },
      h("strong", {}, exerciseName(answer.exerciseId)),
      exerciseText(exercise, "brief"),
      h("small", {}, detail.filter(Boolean).join(" · ")),
    ),
    badge(signedPoints(answer.effect, 1), toNumber(answer.effect) < 0 ? "bad" : "good"),
  );
}

export async function conceptDetail(
  { tree, course }: Context,
  student: StudentRequest,
  conceptId: string,
): Promise<Child> {
  const { courseId, studentId, asOfTime: endTime } = student;
  const [{ points = [] }, { proficiency: now = {}, priorProficiency, answers = [] }] =
    await Promise.all([
      call("DiagnosisService/GetProficiencyHistory", {
        courseId,
        studentId,
        endTime,
        conceptIds: [conceptId],
        maxPoints: 100,
      }),
      call("DiagnosisService/ExplainProficiency", { ...student, conceptId }),
    ]);
  const exercises = await readExercises(
    courseId,
    answers.map((answer) => answer.exerciseId),
  );
  const threshold = toNumber(course.settings?.masteryThreshold);
  const growth = card(
    { title: `Growth in ${tree.get(conceptId).name}` },
    h(
      "p",
      { class: "figure" },
      h("strong", {}, percent(now.proficiency)),
      ` 90% interval ${interval(now.lower, now.upper)}, from ${plural(now.answers, "answer")}`,
    ),
    chart("Proficiency", points.map(chartPoint), threshold),
    h(
      "p",
      { class: "legend" },
      h("span", {}, h("span", { class: "swatch line" }), "After each response"),
      h("span", {}, h("span", { class: "swatch band" }), "90% interval"),
      h(
        "span",
        {},
        h("span", { class: "swatch dashes" }),
        `Mastery threshold, ${percent(threshold)}`,
      ),
    ),
  );
  const subtitle = `How far each answer moved it, in percentage points. Those on the concept come first. Without any it is ${percent(priorProficiency)}.`;
  const reasons = card(
    { title: "Reasons", subtitle },
    answers.length > 0
      ? h(
          "ol",
          { class: "rows" },
          answers.map((answer) => reason(tree, answer, exercises.get(answer.exerciseId))),
        )
      : muted("No answer bears on this concept yet."),
  );
  return [growth, reasons];
}
