// How far a course's labels, forecasts and scores can be trusted.
import type { CoverageJson, GetCoverageResponseJson } from "proto/coverage_pb";
import type { GetPrecisionResponseJson, ListExposuresResponseJson } from "proto/exam_pb";
import type { GetTrainingRecordResponseJson } from "proto/training_pb";
import { count, fixed, interval, percent, plural, toNumber } from "../format.ts";
import { exerciseName, type Scene } from "../scene.ts";
import { chart, wholeNumber } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { table } from "../ui/table.ts";
import { badge, card, muted } from "../ui/widgets.ts";

export interface Quality {
  coverage?: GetCoverageResponseJson;
  record?: GetTrainingRecordResponseJson;
  precision?: GetPrecisionResponseJson;
  exposures?: ListExposuresResponseJson;
}

function coverageCard(
  { tree }: Scene,
  { course = {}, concepts = [] }: GetCoverageResponseJson,
): Child {
  const name = ({ conceptId, anchored, inferredExerciseCount }: CoverageJson): Child =>
    conceptId
      ? [
          tree.get(conceptId).name,
          " ",
          !anchored && !inferredExerciseCount && badge("Needs a label", "warn"),
        ]
      : h("strong", {}, "Whole course");
  const hitRate = (own: CoverageJson): Child =>
    own.estimatedHitRate !== undefined && [
      percent(own.estimatedHitRate),
      h(
        "span",
        { class: "muted" },
        ` ${interval(own.estimatedHitRateLower, own.estimatedHitRateUpper)}`,
      ),
    ];
  const subtitle =
    "The hit rate is the share of inferred labels that should be right, with its 90% interval.";
  return card(
    { title: "Label coverage", subtitle },
    table(
      "Label coverage",
      [course, ...concepts],
      [
        { title: "Concept", loose: true, cell: name },
        { title: "Labelled", numeric: true, cell: (own) => count(own.labelledExerciseCount) },
        {
          title: "Inferred",
          numeric: true,
          minor: true,
          cell: (own) => count(own.inferredExerciseCount),
        },
        {
          title: "Unsure",
          numeric: true,
          minor: true,
          cell: (own) => count(own.unsureExerciseCount),
        },
        { title: "Answers", numeric: true, minor: true, cell: (own) => count(own.answerCount) },
        { title: "Hit rate", numeric: true, cell: hitRate },
      ],
    ),
  );
}

function calibrationCard({ calibration = [] }: GetTrainingRecordResponseJson): Child {
  const points = calibration
    .filter((bin) => bin.answerCount)
    .map(({ predictedScore, observedScore, answerCount }) => ({
      x: toNumber(predictedScore),
      value: toNumber(observedScore),
      text: `Predicted ${percent(predictedScore)} and scored ${percent(observedScore)}, over ${plural(answerCount, "answer")}`,
    }));
  const subtitle =
    "Real scores by predicted score, in training. On the dashed line, predictions are neither too high nor too low.";
  const options = { title: "Calibration", xLabel: percent };
  return (
    points.length > 0 &&
    card(
      { title: "Calibration", subtitle },
      chart(points, { ...options, xRange: [0, 1], guide: [0, 1] }),
    )
  );
}

function trainingCard({ losses = [] }: GetTrainingRecordResponseJson): Child {
  const values = losses.map(toNumber);
  const points = values.map((value, index) => ({
    x: index + 1,
    value,
    text: `Round ${index + 1}: ${fixed(value, 3)}`,
  }));
  const subtitle =
    "The error in each round. A curve that ends flat means that training had settled.";
  const yRange: [number, number] = [Math.min(...values) - 0.01, Math.max(...values) + 0.01];
  return (
    points.length > 0 &&
    card(
      { title: "Training", subtitle },
      chart(points, {
        title: "Training",
        xLabel: wholeNumber,
        yLabel: (value) => fixed(value, 3),
        yRange,
      }),
    )
  );
}

function precisionCard({
  information = [],
  reliability,
  meanAbility,
  abilityDeviation,
}: GetPrecisionResponseJson): Child {
  const points = information.map(({ ability, testInformation, standardError }) => ({
    x: toNumber(ability),
    value: toNumber(testInformation),
    text: `At an ability of ${fixed(ability)}, the information is ${fixed(testInformation, 1)} and the standard error ${fixed(standardError)}.`,
  }));
  const yRange: [number, number] = [0, Math.max(...points.map(({ value }) => value))];
  return card(
    {
      title: "Precision",
      subtitle: "How much a student's exercises tell at each overall ability.",
    },
    chart(points, { title: "Information", xLabel: (x) => fixed(x, 0), yLabel: String, yRange }),
    reliability !== undefined &&
      muted(
        `The reliability of the overall score is ${fixed(reliability)}. The students' abilities have a mean of ${fixed(meanAbility)} and a standard deviation of ${fixed(abilityDeviation)}.`,
      ),
  );
}

function exposureCard(
  scene: Scene,
  { exposures = [], testCount, exerciseCount, overlap }: ListExposuresResponseJson,
): Child {
  const subtitle = `${plural(testCount, "adaptive test")} used ${plural(exerciseCount, "exercise")}, and two tests share ${percent(overlap)} of theirs on average. These are the most used.`;
  return card(
    { title: "Exposure", subtitle },
    table("Exposure", exposures, [
      { title: "Exercise", loose: true, cell: (each) => exerciseName(each.exerciseId, scene) },
      { title: "Tests", numeric: true, cell: (each) => count(each.testCount) },
      { title: "Share", numeric: true, cell: (each) => percent(each.exposure) },
    ]),
  );
}

export function qualityCards(
  scene: Scene,
  { coverage, record, precision, exposures }: Quality,
): Child {
  return [
    coverage && coverageCard(scene, coverage),
    record && h("div", { class: "pair" }, calibrationCard(record), trainingCard(record)),
    precision && precisionCard(precision),
    exposures?.testCount && exposureCard(scene, exposures),
  ];
}
