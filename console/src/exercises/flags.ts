import type { ExerciseCheckJson, ExerciseFlagJson } from "proto/check_pb";
import { date, percent, plural, toNumber } from "../format.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, type Tone } from "../ui/widgets.ts";

const meanScore = (check: ExerciseCheckJson): string =>
  `The mean score is ${percent(check.meanScore)}, from ${plural(check.answerCount, "answer")}.`;

type Flag = [name: string, Tone, evidence: (check: ExerciseCheckJson) => string];

// The gravest comes first.
export const FLAGS: Record<ExerciseFlagJson, Flag> = {
  EXERCISE_FLAG_WRONG_KEY: [
    "Wrong key",
    "bad",
    ({ slope, likelyKey }) =>
      likelyKey
        ? `The right option is probably ${likelyKey}. Check the answer key.`
        : `Students who know more score less (slope ${toNumber(slope?.value).toFixed(2)}). Check the answer key.`,
  ],
  EXERCISE_FLAG_DISTRACTOR: [
    "Tempting option",
    "warn",
    ({ suspectChoice }) => `Students who know more prefer the option ${suspectChoice}.`,
  ],
  EXERCISE_FLAG_MISFIT: [
    "Misfit",
    "warn",
    ({ rmsd }) => `Its scores lie ${percent(rmsd)} of the marks from what its parameters expect.`,
  ],
  EXERCISE_FLAG_WEAK: ["Weak", "warn", () => "Its scores hardly rise with ability."],
  EXERCISE_FLAG_DRIFTED: [
    "Drifted",
    "warn",
    ({ drift, driftTime }) =>
      `It became ${toNumber(drift?.value) > 0 ? "harder" : "easier"} around ${date(driftTime)}.`,
  ],
  EXERCISE_FLAG_TOO_HARD: ["Too hard", "warn", meanScore],
  EXERCISE_FLAG_TOO_EASY: ["Too easy", "warn", meanScore],
  EXERCISE_FLAG_NEAR_DUPLICATE: [
    "Near duplicate",
    "info",
    (check) =>
      `Its text and that of exercise ${check.duplicateExerciseId} are ${percent(check.similarity)} alike.`,
  ],
  EXERCISE_FLAG_UNSPECIFIED: ["Flagged", "plain", () => ""],
};

// Each flag with its evidence.
export function flagsOf(check: ExerciseCheckJson = {}): Child {
  return check.flags?.map((flag) => {
    const [name, tone, evidence] = FLAGS[flag];
    return h("p", { class: "inline" }, badge(name, tone), h("span", {}, evidence(check)));
  });
}
