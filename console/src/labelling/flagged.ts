import type { ExerciseCheckJson, ExerciseFlagJson } from "proto/check_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { date, percent, plural, toNumber } from "../format.ts";
import { exerciseLink, exerciseText, readExercises } from "../text/exercises.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { paged } from "../ui/paged.ts";
import { Actions, emptyState } from "../ui/states.ts";
import { badge, button, card, type Tone } from "../ui/widgets.ts";

const meanScore = (check: ExerciseCheckJson): string =>
  `The mean score is ${percent(check.meanScore)}, from ${plural(check.answerCount, "answer")}.`;

const FLAGS: Record<
  ExerciseFlagJson,
  [name: string, Tone, evidence: (check: ExerciseCheckJson) => string]
> = {
  EXERCISE_FLAG_UNSPECIFIED: ["Flagged", "plain", () => ""],
  EXERCISE_FLAG_WRONG_KEY: [
    "Wrong key",
    "bad",
    ({ slope }) =>
      `Students who know more score less (slope ${toNumber(slope?.value).toFixed(2)}). Check the answer key.`,
  ],
  EXERCISE_FLAG_TOO_EASY: ["Too easy", "warn", meanScore],
  EXERCISE_FLAG_TOO_HARD: ["Too hard", "warn", meanScore],
  EXERCISE_FLAG_NEAR_DUPLICATE: [
    "Near duplicate",
    "info",
    (check) =>
      `Its text and that of ${check.duplicateExerciseId} are ${percent(check.similarity)} alike.`,
  ],
  EXERCISE_FLAG_DRIFTED: [
    "Drifted",
    "warn",
    ({ drift, driftTime }) =>
      `It became ${toNumber(drift?.value) > 0 ? "harder" : "easier"} around ${date(driftTime)}.`,
  ],
};

function retirement(courseId: string, exerciseId: string | undefined, actions: Actions): Child {
  let isRetired = false;
  const state = h("span");
  const toggle = button("Retire", () =>
    actions.run(async () => {
      const status = isRetired ? "EXERCISE_STATUS_ACTIVE" : "EXERCISE_STATUS_RETIRED";
      await call("ExerciseService/UpdateExercises", {
        courseId,
        updates: [{ exerciseId, record: { status } }],
      });
      isRetired = !isRetired;
      fill(state, isRetired && badge("Retired"));
      fill(toggle, isRetired ? "Restore" : "Retire");
    }),
  );
  return [state, toggle];
}

function entry(
  { courseId, mayWrite }: Context,
  check: ExerciseCheckJson,
  exercise?: ExerciseJson,
): HTMLElement {
  const actions = new Actions();
  const flags = (check.flags ?? []).map((flag) => {
    const [name, tone, evidence] = FLAGS[flag];
    return h("p", { class: "inline" }, badge(name, tone), h("span", {}, evidence(check)));
  });
  const controls = [
    exerciseLink(exercise),
    mayWrite && retirement(courseId, check.exerciseId, actions),
  ];
  return h(
    "li",
    {},
    h(
      "div",
      { class: "title-row" },
      h("h3", {}, check.exerciseId),
      h("div", { class: "controls" }, controls),
    ),
    actions.element,
    exerciseText(exercise, "brief"),
    flags,
  );
}

export async function flaggedView(context: Context): Promise<Child> {
  const { courseId } = context;
  const list = await paged(
    async (pageToken) => {
      const request = { courseId, pageToken, pageSize: 25, flaggedOnly: true };
      const { checks = [], nextPageToken } = await call("ExerciseService/CheckExercises", request);
      const exercises = await readExercises(
        courseId,
        checks.map((check) => check.exerciseId),
      );
      return [
        checks.map((check) => entry(context, check, exercises.get(check.exerciseId))),
        nextPageToken,
      ];
    },
    (entries) =>
      entries.length > 0
        ? h("ul", { class: "flagged" }, entries)
        : emptyState(
            "No exercise is flagged",
            "Each training checks them again, so look here as answers come in.",
          ),
  );
  const subtitle =
    "A retired exercise is never selected or suggested again. Its answers still count.";
  return card({ title: "Exercises that may be faulty", subtitle }, list.element);
}
