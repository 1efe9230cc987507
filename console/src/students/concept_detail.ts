// How one student's proficiency in one concept grew, and the answers that it rests on.
import type {
  AnswerEffectJson,
  ExplainProficiencyResponseJson,
  HistoryPointJson,
} from "proto/diagnosis_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import {
  DAY_MS,
  date,
  dateAndTime,
  interval,
  percent,
  plural,
  signedPoints,
  toNumber,
} from "../format.ts";
import { exerciseName, type Scene } from "../scene.ts";
import { byExercise, foldedText } from "../text/exercises.ts";
import { type ChartPoint, chart, legend, wholeNumber } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, card, muted, row, rows } from "../ui/widgets.ts";

// As for a group: before this many answers, a change is mostly the estimate leaving its prior.
const OWN_START_ANSWERS = 10;
const SHOWN_REASONS = 5;

const valueAt = (point: HistoryPointJson | undefined): number =>
  toNumber(point?.concepts?.[0]?.proficiency);

export function hasCalendar(points: HistoryPointJson[]): boolean {
  return points.every((point) => point.asOfTime) && points[0]?.asOfTime !== points.at(-1)?.asOfTime;
}

// A long pause up to today would squeeze all the answers into a corner of the chart.
export function withoutLongPause(points: HistoryPointJson[]): HistoryPointJson[] {
  const [first = 0, last = 0, today = 0] = [0, -2, -1].map((place) =>
    Date.parse(points.at(place)?.asOfTime ?? ""),
  );
  const isLong = !(today - last <= Math.max(last - first, 30 * DAY_MS));
  return isLong && points.at(-1)?.responseCount === points.at(-2)?.responseCount
    ? points.slice(0, -1)
    : points;
}

function chartPoint(
  { responseCount, asOfTime, concepts: [entry = {}] = [] }: HistoryPointJson,
  isTimed: boolean,
): ChartPoint {
  const place = isTimed ? dateAndTime(asOfTime) : `After ${plural(responseCount, "answer")}`;
  return {
    x: isTimed ? Date.parse(asOfTime ?? "") : toNumber(responseCount),
    value: toNumber(entry.proficiency),
    lower: toNumber(entry.lower),
    upper: toNumber(entry.upper),
    text: `${place}: ${percent(entry.proficiency)} (${interval(entry.lower, entry.upper)})`,
  };
}

function changeOver(points: HistoryPointJson[]): string {
  const start = points.find((point) => toNumber(point.responseCount) >= OWN_START_ANSWERS);
  if (!start || start === points.at(-1)) return "There are too few answers to tell a change.";
  const change = signedPoints(valueAt(points.at(-1)) - valueAt(start));
  return `From ${date(start.asOfTime)} to ${date(points.at(-1)?.asOfTime)}, the change is ${change} points.`;
}

// `points` cover the period to show.
export function growthCard(
  scene: Scene,
  { proficiency: now = {} }: ExplainProficiencyResponseJson,
  points: HistoryPointJson[],
  controls?: Child,
): Child {
  const { threshold } = scene;
  const isTimed = hasCalendar(points);
  const title = `${isTimed ? "Growth" : "Estimate"} in ${scene.tree.get(now.conceptId).name}`;
  return card(
    { title, controls },
    h(
      "p",
      { class: "figure" },
      h("strong", {}, percent(now.proficiency)),
      ` 90% interval ${interval(now.lower, now.upper)}, from ${plural(now.answers, "answer")} on it`,
    ),
    muted(
      isTimed
        ? changeOver(points)
        : "The answers have no separate times, so this is no growth. It shows how the estimate settled as the answers on all concepts were counted.",
    ),
    chart(
      points.map((point) => chartPoint(point, isTimed)),
      { title, xLabel: isTimed ? undefined : wholeNumber, guide: [threshold, threshold] },
    ),
    legend([
      ["line", "Proficiency"],
      ["band", "90% interval"],
      ["dashes", `Mastery threshold, ${percent(threshold)}`],
    ]),
  );
}

function reason(scene: Scene, answer: AnswerEffectJson, exercise: ExerciseJson | undefined): Child {
  const score = toNumber(answer.score);
  const result = { 0: "Wrong", 1: "Right" }[score] ?? `Scored ${percent(score)}`;
  const other = answer.conceptId ? scene.tree.get(answer.conceptId).name : "an unknown concept";
  const detail = [result, date(answer.occurredAt), !answer.onConcept && `on ${other}`];
  return row(
    [
      h("strong", {}, exerciseName(answer.exerciseId, scene)),
      foldedText(exercise),
      h("small", {}, detail.filter(Boolean).join(" · ")),
    ],
    badge(signedPoints(answer.effect, 1), toNumber(answer.effect) < 0 ? "bad" : "good"),
  );
}

export function reasonsCard(
  scene: Scene,
  explanation: ExplainProficiencyResponseJson,
  exercises: ExerciseJson[],
): Child {
  const { answers, priorProficiency, proficiency } = explanation;
  const records = byExercise(exercises);
  const name = scene.tree.get(proficiency?.conceptId).name;
  const order = proficiency?.answers
    ? "Answers on this concept come first."
    : "None is on this concept, so they count through related ones.";
  const subtitle = `What each answer adds to all the others, in percentage points, so these do not sum to the whole. ${order} A student without answers has ${percent(priorProficiency)}.`;
  return card(
    { title: `Reasons in ${name}`, subtitle },
    answers
      ? rows(
          answers.map((answer) => reason(scene, answer, records.get(answer.exerciseId))),
          SHOWN_REASONS,
        )
      : muted("No answer bears on this concept yet."),
  );
}
