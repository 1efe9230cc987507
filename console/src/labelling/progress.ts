import type { GetCoverageResponseJson } from "proto/coverage_pb";
import type { Context } from "../context.ts";
import { count, interval, percent, toNumber } from "../format.ts";
import { exerciseName } from "../scene.ts";
import { type ChartPoint, chart, wholeNumber } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, facts, muted, type Tone } from "../ui/widgets.ts";
import type { Decision } from "./session.ts";

// For each course, its hit rates since the page was opened, by the number of labelled exercises.
const trends = new Map<string, Map<number, ChartPoint>>();

function extendTrend(courseId: string, labelled: number, point: ChartPoint): ChartPoint[] {
  const earlier = [...(trends.get(courseId) ?? [])].filter(([labels]) => labels < labelled);
  const trend = new Map(earlier).set(labelled, point);
  trends.set(courseId, trend);
  return [...trend.values()];
}

export function coverageView(
  courseId: string,
  { course = {}, concepts = [], modelVersion }: GetCoverageResponseJson,
): Child {
  const labelled = toNumber(course.labelledExerciseCount);
  const withLabels = concepts.filter((concept) => concept.labelledExerciseCount).length;
  const totals = facts([
    [
      "Labelled exercises",
      `${count(labelled)} of ${count(labelled + toNumber(course.inferredExerciseCount))}`,
    ],
    ["Concepts with a label", `${count(withLabels)} of ${count(concepts.length)}`],
    ["Unsure exercises", count(course.unsureExerciseCount)],
    ["Model", modelVersion],
  ]);
  if (course.estimatedHitRate === undefined)
    return [muted("No exercise has an inferred label."), totals];
  const point = {
    x: labelled,
    value: toNumber(course.estimatedHitRate),
    lower: toNumber(course.estimatedHitRateLower),
    upper: toNumber(course.estimatedHitRateUpper),
    text: `${percent(course.estimatedHitRate)} with ${count(labelled)} labelled`,
  };
  return [
    h(
      "p",
      { class: "figure" },
      h("strong", {}, percent(point.value)),
      ` 90% interval ${interval(point.lower, point.upper)}`,
    ),
    chart(extendTrend(courseId, labelled, point), {
      title: "Estimated hit rate",
      xLabel: wholeNumber,
    }),
    totals,
  ];
}

const KINDS: Record<Decision["kind"], [string, Tone]> = {
  accepted: ["Accepted", "good"],
  "ruled out": ["Ruled out", "bad"],
  checked: ["Checked", "good"],
  removed: ["Label removed", "bad"],
  skipped: ["Skipped", "plain"],
};

export function recentDecisions({ tree }: Context, decisions: Decision[]): Child {
  if (decisions.length === 0) return muted("Each decision is saved at once, and can be undone.");
  const row = ({ kind, item, conceptIds }: Decision): Child =>
    h(
      "li",
      {},
      h(
        "span",
        { class: "name" },
        exerciseName(item.exerciseId),
        h("small", {}, tree.names(conceptIds)),
      ),
      badge(...KINDS[kind]),
    );
  return h("ol", { class: "rows" }, decisions.slice(-4).reverse().map(row));
}
