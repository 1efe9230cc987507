import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import { type Child, h } from "../ui/dom.ts";
import { splitFormulas } from "./formulas.ts";
import { renderMath } from "./math.ts";

// The exercises with their records, by id.
export async function readExercises(
  courseId: string,
  ids: (string | undefined)[],
): Promise<Map<string | undefined, ExerciseJson>> {
  const exerciseIds = [...new Set(ids)].filter((id) => id !== undefined);
  if (exerciseIds.length === 0) return new Map();
  const { exercises = [] } = await call("ExerciseService/BatchGetExercises", {
    courseId,
    exerciseIds,
    recordView: "RECORD_VIEW_BASIC",
  });
  return new Map(exercises.map((exercise) => [exercise.exerciseId, exercise]));
}

// The CSS says what an id is where it is only a number.
export const exerciseName = (id = ""): Child =>
  h("span", { class: /^\d+$/.test(id) && "exercise-number" }, id);

// LaTeX is drawn. Everything else, HTML too, is shown as it was written.
export function exerciseText(exercise: ExerciseJson | undefined, size: "full" | "brief"): Child {
  const text = exercise?.record?.text;
  if (!text) return undefined;
  const pieces = splitFormulas(text).map(
    ({ source, formula }) =>
      (formula && renderMath(formula.tex, formula.isBlock && size === "full")) ?? source,
  );
  return h(
    "div",
    { class: `exercise-text ${size}`, dir: "auto", tabindex: size === "full" && 0 },
    pieces,
  );
}

// Only a web address becomes a link: one such as javascript:… would run in the console's page.
export function exerciseLink(exercise: ExerciseJson | undefined): Child {
  const href = exercise?.record?.url ?? "";
  if (!/^https?:\/\//i.test(href)) return href && h("span", { class: "muted" }, href);
  return h("a", { href, target: "_blank", rel: "noreferrer" }, "Open the exercise");
}
