import type { MasteredConceptJson } from "proto/diagnosis_pb";
import type { GoalJson } from "proto/selection_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { capitalised, date, percent } from "../format.ts";
import { exerciseName, exerciseText, readExercises } from "../text/exercises.ts";
import { type Child, h } from "../ui/dom.ts";
import { badge, muted } from "../ui/widgets.ts";
import type { StudentRequest } from "./concept_detail.ts";

const SHOWN = 3;

async function selection(student: StudentRequest, goal: GoalJson): Promise<Child> {
  const request = { ...student, goal, count: SHOWN };
  const { exercises: selected = [], shortage } = await call(
    "DiagnosisService/SelectNextExercises",
    request,
  );
  if (selected.length === 0)
    return muted(shortage ? capitalised(shortage) : "Every concept is mastered.");
  const exercises = await readExercises(
    student.courseId,
    selected.map((entry) => entry.exerciseId),
  );
  const rows = selected.map(({ exerciseId, explanation, predictedScore }) =>
    h(
      "li",
      {},
      h(
        "div",
        { class: "name" },
        h("strong", {}, exerciseName(exerciseId)),
        exerciseText(exercises.get(exerciseId), "brief"),
        h("small", {}, explanation),
      ),
      h("span", { class: "numeric" }, percent(predictedScore)),
    ),
  );
  return h("ol", { class: "rows" }, rows);
}

export const learnNext = (student: StudentRequest): Promise<Child> =>
  selection(student, "GOAL_LEARN");

export async function reviewNext({ tree }: Context, student: StudentRequest): Promise<Child> {
  const { concepts = [] } = await call("DiagnosisService/GetMasteredConcepts", student);
  if (concepts.length === 0)
    return muted("There is nothing to review until a concept has been mastered.");
  const fading = ({ proficiency, faded, fadeTime }: MasteredConceptJson): Child => {
    const { name } = tree.get(proficiency?.conceptId);
    if (faded) return badge(`${name} has faded to ${percent(proficiency?.proficiency)}`, "warn");
    return fadeTime && badge(`${name} fades on ${date(fadeTime)}`);
  };
  const badges = concepts.slice(0, SHOWN).map(fading);
  return [
    await selection(student, "GOAL_REVIEW"),
    badges.some(Boolean) && h("p", { class: "inline" }, badges),
  ];
}
