import type { ExerciseCheckJson, ExerciseFlagJson } from "proto/check_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, date, percent, plural, toNumber } from "../format.ts";
import { exerciseLink, exerciseName, exerciseText, readExercises } from "../text/exercises.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { allPages, paged, slices } from "../ui/paged.ts";
import { Actions, emptyState, Region } from "../ui/states.ts";
import { badge, button, card, select, type Tone } from "../ui/widgets.ts";

const meanScore = (check: ExerciseCheckJson): string =>
  `The mean score is ${percent(check.meanScore)}, from ${plural(check.answerCount, "answer")}.`;

type Flag = [name: string, Tone, evidence: (check: ExerciseCheckJson) => string];

// The gravest comes first.
const FLAGS: Record<ExerciseFlagJson, Flag> = {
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

function retirement(
  courseId: string,
  { exerciseId, record }: ExerciseJson,
  actions: Actions,
): Child {
  let isRetired = record?.status === "EXERCISE_STATUS_RETIRED";
  const state = h("span");
  const draw = (): void => {
    fill(state, isRetired && badge("Retired"));
    fill(toggle, isRetired ? "Restore" : "Retire");
  };
  const toggle = button("", () =>
    actions.run(async () => {
      const status = isRetired ? "EXERCISE_STATUS_ACTIVE" : "EXERCISE_STATUS_RETIRED";
      await call("ExerciseService/UpdateExercises", {
        courseId,
        updates: [{ exerciseId, record: { status } }],
      });
      isRetired = !isRetired;
      draw();
    }),
  );
  draw();
  return [state, toggle];
}

type Exercises = Map<string | undefined, ExerciseJson>;

// Near duplicates often differ only at their ends.
function fullTexts(
  { exerciseId, duplicateExerciseId }: ExerciseCheckJson,
  exercises: Exercises,
): Child {
  const own = exercises.get(exerciseId);
  if (!own?.record?.text) return undefined;
  const content = h("div", { class: "pair" });
  const ontoggle = (): void =>
    fill(
      content,
      exerciseText(own, "full"),
      exerciseText(exercises.get(duplicateExerciseId), "full"),
    );
  const summary = duplicateExerciseId ? "Compare the two texts" : "Read the whole text";
  return [
    exerciseText(own, "brief"),
    h("details", { ontoggle }, h("summary", {}, summary), content),
  ];
}

function entry(
  { courseId, mayWrite }: Context,
  check: ExerciseCheckJson,
  exercises: Exercises,
): Child {
  const actions = new Actions();
  const flags = (check.flags ?? []).map((flag) => {
    const [name, tone, evidence] = FLAGS[flag];
    return h("p", { class: "inline" }, badge(name, tone), h("span", {}, evidence(check)));
  });
  const exercise = exercises.get(check.exerciseId) ?? { exerciseId: check.exerciseId };
  const controls = [exerciseLink(exercise), mayWrite && retirement(courseId, exercise, actions)];
  return h(
    "li",
    {},
    h(
      "div",
      { class: "title-row" },
      h("h3", {}, exerciseName(check.exerciseId)),
      h("div", { class: "controls" }, controls),
    ),
    actions.element,
    flags,
    fullTexts(check, exercises),
  );
}

async function entryList(context: Context, checks: ExerciseCheckJson[]): Promise<Child> {
  const readSlice = slices(checks, 10);
  const list = await paged(
    async (pageToken) => {
      const [page, nextPageToken] = readSlice(pageToken);
      const ids = page.flatMap((check) => [check.exerciseId, check.duplicateExerciseId]);
      const exercises = await readExercises(context.courseId, ids);
      return [page.map((check) => entry(context, check, exercises)), nextPageToken];
    },
    (entries) => h("ul", { class: "flagged" }, entries),
  );
  return list.element;
}

export async function flaggedView(context: Context): Promise<Child> {
  const checks = await allPages(async (pageToken) => {
    const request = { courseId: context.courseId, pageToken, pageSize: 1000, flaggedOnly: true };
    const reply = await call("ExerciseService/CheckExercises", request);
    return [reply.checks, reply.nextPageToken];
  });
  if (checks.length === 0) {
    return emptyState(
      "No exercise is flagged",
      "Each training checks them again, so look here as answers come in.",
    );
  }
  const withFlag = (flag: string): ExerciseCheckJson[] =>
    checks.filter(({ flags }) => flags?.some((own) => own === flag));
  const gravestFirst = [...new Set(Object.keys(FLAGS).flatMap(withFlag))];
  const options = Object.entries(FLAGS)
    .filter(([flag]) => withFlag(flag).length > 0)
    .map(([flag, [name]]): [string, string] => [flag, `${name} (${count(withFlag(flag).length)})`]);
  const region = new Region(() => entryList(context, gravestFirst));
  const controls = select("Flag", [["", `Any (${count(checks.length)})`], ...options], "", (flag) =>
    region.refresh(() => entryList(context, flag ? withFlag(flag) : gravestFirst)),
  );
  const subtitle =
    "A retired exercise is never selected or suggested again. Its answers still count.";
  return card({ title: "Exercises that may be faulty", subtitle, controls }, region.element);
}
