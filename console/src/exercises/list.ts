import type { ExerciseCheckJson, ExerciseFlagJson } from "proto/check_pb";
import type { ExerciseJson, SearchExercisesRequest_FilterJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { percent, plural } from "../format.ts";
import { readExercises, sceneOf } from "../reading.ts";
import { chosen, courseLink } from "../routes.ts";
import { exerciseName } from "../scene.ts";
import { byExercise, exerciseText } from "../text/exercises.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Option } from "../ui/fields.ts";
import { choice, pager, readPage, searchBox } from "../ui/lists.ts";
import { Live } from "../ui/live.ts";
import { badge, emptyState, heading, muted } from "../ui/widgets.ts";
import { isRetired, labelsOf, retirementButton } from "./changes.ts";
import { FLAGS, flagsOf } from "./flags.ts";

const PAGE_SIZE = 25;

const FILTERS: Record<string, [SearchExercisesRequest_FilterJson, string]> = {
  "": ["FILTER_UNSPECIFIED", "All"],
  labelled: ["FILTER_LABELLED", "Labelled"],
  unlabelled: ["FILTER_UNLABELLED", "Unlabelled"],
  unsure: ["FILTER_UNSURE", "Unsure"],
  suspect: ["FILTER_SUSPECT", "Suspect labels"],
  flagged: ["FILTER_FLAGGED", "Flagged"],
  retired: ["FILTER_RETIRED", "Retired"],
};

export async function readChecks(
  { courseId, course }: Context,
  exerciseIds: string[],
): Promise<ExerciseCheckJson[]> {
  if (!course.activeModelVersion || exerciseIds.length === 0) return [];
  return (await call("ExerciseService/CheckExercises", { courseId, exerciseIds })).checks ?? [];
}

async function readList(context: Context, filter: string) {
  const { courseId } = context;
  const request = {
    courseId,
    // A page calls the exercise 56 "Exercise 56".
    query: chosen("q").replace(/^\s*exercise\s+(?=\d+\s*$)/i, ""),
    filter: FILTERS[filter]?.[0],
    flag: Object.keys(FLAGS).find((flag) => flag === chosen("flag")) as
      | ExerciseFlagJson
      | undefined,
    conceptId: chosen("concept"),
    pageSize: PAGE_SIZE,
  };
  const found = await readPage((pageToken) =>
    call("ExerciseService/SearchExercises", { ...request, pageToken }),
  );
  const ids = found.exerciseIds ?? [];
  const [exercises, checks] = await Promise.all([
    readExercises(courseId, ids),
    readChecks(context, ids),
  ]);
  return { ...found, exercises, checks, address: location.hash };
}

function conceptsOf({ tree }: Context, exercise: ExerciseJson): string {
  const { given } = labelsOf(exercise);
  const [likeliest] = exercise.concepts ?? [];
  if (given.length > 0) return tree.names(given);
  if (!likeliest || exercise.unsure) return "No sure concept";
  return `${tree.get(likeliest.conceptId).name} (inferred, ${percent(likeliest.probability)})`;
}

function entry(
  context: Context,
  exercise: ExerciseJson,
  check: ExerciseCheckJson | undefined,
): Child {
  const canAct = context.mayWrite && (isRetired(exercise) || check?.flags);
  return h(
    "li",
    {},
    h(
      "div",
      { class: "name" },
      h(
        "div",
        { class: "inline" },
        h("strong", {}, exerciseName(exercise.exerciseId, sceneOf(context))),
        isRetired(exercise) && badge("Retired"),
        exercise.checked && badge("Checked", "good"),
      ),
      exerciseText(exercise, "brief"),
      h(
        "small",
        {},
        `${conceptsOf(context, exercise)} · ${plural(exercise.answerCount, "answer")}`,
      ),
      flagsOf(check),
    ),
    canAct && retirementButton(context.courseId, exercise),
  );
}

// With `onlyFilter`, the list has no choice of others.
export function exerciseList(context: Context, onlyFilter?: string): Child {
  const { courseId, tree, signal, stamp } = context;
  const list = new Live(signal, {
    load: () => readList(context, onlyFilter ?? chosen("show")),
    stamp,
    draw({ exercises, checks, nextPageToken, totalCount }) {
      if (exercises.length === 0)
        return emptyState("No exercise matches", "Try fewer words, or another filter.");
      const checked = byExercise(checks);
      const entries = exercises.map((exercise) =>
        entry(context, exercise, checked.get(exercise.exerciseId)),
      );
      return [
        h("ul", { class: "rows exercises" }, entries),
        pager(entries.length, nextPageToken, totalCount),
      ];
    },
  });
  const openIfId = (query: string): void => {
    const href = courseLink(courseId, "exercise", query);
    if (list.element.querySelector(".exercises a")?.getAttribute("href") === href)
      location.assign(href);
  };
  const flags = Object.entries(FLAGS)
    .slice(0, -1)
    .map(([flag, [name]]): Option => [flag, name]);
  return h(
    "section",
    { class: "card", "aria-label": "List of exercises" },
    h(
      "div",
      { class: "controls" },
      searchBox("Find", "Id or text", list.refresh, openIfId),
      !onlyFilter &&
        choice(
          "Show",
          "show",
          Object.entries(FILTERS).map(([value, [, name]]) => [value, name]),
          list.refresh,
        ),
      choice("Concept", "concept", [["", "Any"], ...tree.options()], list.refresh),
      choice("Flag", "flag", [["", "Any"], ...flags], list.refresh),
    ),
    onlyFilter &&
      muted(
        "These may be faulty. A retired exercise is never selected or suggested again, and its answers still count.",
      ),
    list.element,
  );
}

export const exercisesScreen = (context: Context): Child => [
  heading("Exercises"),
  exerciseList(context),
];
