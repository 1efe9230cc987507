// An exercise's parameters and options.
import type { ExerciseOptionsJson } from "proto/exam_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { count, fixed, percent, type Real } from "../format.ts";
import { exerciseName, type Scene } from "../scene.ts";
import type { Child } from "../ui/dom.ts";
import { type Column, table } from "../ui/table.ts";
import { badge, glossary } from "../ui/widgets.ts";

const withError = (value: Real, error: Real): string =>
  error ? `${fixed(value)} ± ${fixed(error)}` : fixed(value);

function difficulties({
  bankEntry: { parameters = {}, standardErrors = {} } = {},
}: ExerciseJson): string {
  if (!parameters.steps) return withError(parameters.difficulty, standardErrors.difficulty);
  return parameters.steps
    .map((step, index) => withError(step, standardErrors.steps?.[index]))
    .join(", ");
}

type Parameter = [name: string, value: (exercise: ExerciseJson) => string, meaning: string];

export const PARAMETERS: Parameter[] = [
  [
    "Difficulty",
    difficulties,
    "The overall ability at which a student has an even chance. An average student has 0. An exercise with partial credit has one for each step.",
  ],
  [
    "Discrimination",
    ({ bankEntry }) =>
      withError(bankEntry?.parameters?.discrimination, bankEntry?.standardErrors?.discrimination),
    "How sharply it tells strong students from weak ones. It is usually near 1.",
  ],
  [
    "Guessing",
    ({ bankEntry }) => fixed(bankEntry?.parameters?.guessing),
    "The chance of a right answer from a student who knows nothing.",
  ],
  [
    "Misfit",
    ({ bankEntry }) => (bankEntry?.rmsd === undefined ? "–" : fixed(bankEntry.rmsd, 3)),
    "How far its scores lie from what these figures expect, as a share of the marks. Above 0.08 it needs a look.",
  ],
];

export const parameterGlossary = (): Child =>
  glossary(PARAMETERS.map(([name, , meaning]) => [name, meaning]));

export const anchorBadge = ({ basis }: ExerciseJson): Child =>
  basis === "EXERCISE_BASIS_ANCHOR" && badge("Anchor", "info");

export function parameterTable(scene: Scene, exercises: ExerciseJson[]): Child {
  return table("Parameters", exercises, [
    {
      title: "Exercise",
      loose: true,
      cell: (each) => [exerciseName(each.exerciseId, scene), " ", anchorBadge(each)],
    },
    { title: "Answers", numeric: true, cell: (each) => count(each.answerCount) },
    ...PARAMETERS.map(
      ([title, cell]): Column<ExerciseJson> => ({ title, cell, numeric: title !== "Difficulty" }),
    ),
  ]);
}

const FIFTHS = ["Weakest fifth", "Second", "Third", "Fourth", "Strongest fifth"];

export function optionTable({ options = [], likelyKey }: ExerciseOptionsJson): Child {
  type Chosen = (typeof options)[number];
  const role = ({ choice, isKey, suspect }: Chosen): Child =>
    isKey
      ? badge("Key", "good")
      : choice === likelyKey
        ? badge("Likely key", "bad")
        : suspect && badge("Tempting", "warn");
  const fifth = (title: string, place: number): Column<Chosen> => ({
    title,
    numeric: true,
    minor: place % 4 > 0,
    cell: (option) => percent(option.sharesByAbility?.[place]),
  });
  return table("Options", options, [
    { title: "Option", loose: true, cell: (option) => [option.choice, " ", role(option)] },
    { title: "All", numeric: true, cell: (option) => percent(option.share) },
    ...FIFTHS.map(fifth),
  ]);
}
