import type { MasteredConceptJson, SelectNextExercisesResponseJson } from "proto/diagnosis_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { date, percent } from "../format.ts";
import { exerciseName, type Scene } from "../scene.ts";
import { byExercise, exerciseLink, foldedText } from "../text/exercises.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, card, muted, row, rows } from "../ui/widgets.ts";

type Selection = SelectNextExercisesResponseJson;

function picks(
  scene: Scene,
  { exercises: selected = [] }: Selection,
  exercises: ExerciseJson[],
): Child {
  const records = byExercise(exercises);
  const voiced = (text = ""): string =>
    scene.isOwn
      ? text
          .replace(/^The student is/, "You are")
          .replace(/, and has not yet mastered it\.$/, ", and have not yet mastered it.")
          .replace(/the student is weak\.$/, "you are weak.")
          .replace(/the student once mastered\.$/, "you once mastered.")
      : text;
  return rows(
    selected.map(({ exerciseId, explanation, predictedScore }) =>
      row(
        [
          h("strong", {}, exerciseName(exerciseId, scene)),
          foldedText(records.get(exerciseId)),
          h("small", {}, voiced(explanation)),
          exerciseLink(records.get(exerciseId)),
        ],
        h("span", { class: "numeric" }, percent(predictedScore)),
      ),
    ),
  );
}

export function learnCard(
  scene: Scene,
  conceptId: string | undefined,
  selection: Selection,
  exercises: ExerciseJson[],
): Child {
  const { name } = scene.tree.get(conceptId);
  const why =
    selection.stopReason === "STOP_REASON_MASTERY"
      ? `${name} is mastered.`
      : `No exercise on ${name} is left to ask. Go over the wrong answers under Reasons instead.`;
  return card(
    {
      title: `Learn next in ${name}`,
      subtitle: "Exercises that lead to it, with the score to expect.",
    },
    selection.exercises ? picks(scene, selection, exercises) : muted(why),
  );
}

export function reviewCard(
  scene: Scene,
  mastered: MasteredConceptJson[],
  selection: Selection,
  exercises: ExerciseJson[],
): Child {
  const due = mastered.filter(({ faded }) => faded);
  const dueBadge = ({ proficiency, fadeTime }: MasteredConceptJson): Child =>
    badge(
      `${scene.tree.get(proficiency?.conceptId).name}${fadeTime ? `, since ${date(fadeTime)}` : ""}`,
      "warn",
    );
  const nothing =
    mastered.length > 0
      ? "No review is due."
      : "There is nothing to review until a concept has been mastered.";
  return card(
    {
      title: "Review next",
      subtitle: "Exercises on concepts that were mastered, the weakest first.",
    },
    due.length > 0 ? h("p", { class: "inline" }, "Due:", due.map(dueBadge)) : muted(nothing),
    selection.exercises && picks(scene, selection, exercises),
  );
}
