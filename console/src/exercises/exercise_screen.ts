import type { ExerciseOptionsJson } from "proto/exam_pb";
import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, percent, plural, toNumber } from "../format.ts";
import { readExercises, sceneOf } from "../reading.ts";
import { courseLink } from "../routes.ts";
import { exerciseName } from "../scene.ts";
import { exerciseLink, exerciseText } from "../text/exercises.ts";
import { actionButton, askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Field } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import {
  badge,
  bar,
  card,
  emptyState,
  facts,
  heading,
  linkButton,
  muted,
  notice,
  row,
  rows,
} from "../ui/widgets.ts";
import { anchorBadge, optionTable, PARAMETERS, parameterGlossary } from "./bank.ts";
import { isRetired, type Labels, labelsOf, replaceLabels, retirementButton } from "./changes.ts";
import { flagsOf } from "./flags.ts";
import { readChecks } from "./list.ts";

async function readExercise(context: Context, exerciseId: string) {
  const { courseId, course } = context;
  const [[check], options, suspects] = await Promise.all([
    readChecks(context, [exerciseId]),
    course.activeModelVersion
      ? call("ExamService/ListOptions", { courseId, exerciseId })
      : undefined,
    call("ExerciseService/SearchExercises", { courseId, filter: "FILTER_SUSPECT", pageSize: 1000 }),
  ]);
  const [exercise = {}, twin] = await readExercises(courseId, [
    exerciseId,
    check?.duplicateExerciseId,
  ]);
  const isSuspect = suspects.exerciseIds?.includes(exerciseId);
  return { exercise, twin, check, isSuspect, options: options?.exercises?.[0] };
}

function editButton(
  courseId: string,
  { exerciseId, record: { text = "", url = "" } = {} }: ExerciseJson,
): Child {
  const fields: Field[] = [
    {
      name: "text",
      label: "Text",
      type: "lines",
      value: text,
      hint: "It may have LaTeX, as in $x^2$.",
    },
    { name: "url", label: "Link", value: url },
  ];
  return askingButton("Edit", { title: "The exercise's text", fields, verb: "Save" }, (values) => {
    const updates = [
      { exerciseId, record: { text: values.text, url: values.url }, expectedRecord: { text, url } },
    ];
    return call("ExerciseService/UpdateExercises", { courseId, updates });
  });
}

function labelsCard({ courseId, tree, mayWrite }: Context, exercise: ExerciseJson): Child {
  const { exerciseId = "", concepts = [] } = exercise;
  const seen = labelsOf(exercise);
  const store = (wanted: Partial<Labels>, suggested?: number): Promise<void> =>
    replaceLabels(courseId, exerciseId, seen, { ...seen, checked: false, ...wanted }, suggested);
  const without = (ids: string[], id: string): string[] => ids.filter((each) => each !== id);
  const add = (id: string, suggested?: number): Promise<void> =>
    store({ given: [...seen.given, id], ruledOut: without(seen.ruledOut, id) }, suggested);
  const action = (label: string, id: string, work: () => Promise<void>): Child =>
    mayWrite && actionButton(label, work, { name: `${label} ${tree.get(id).name}` });
  const given = seen.given.map((id) =>
    row(
      h("strong", {}, tree.get(id).name),
      badge("Label", "good"),
      action("Remove", id, () => store({ given: without(seen.given, id) })),
    ),
  );
  const likely = concepts.filter(
    ({ probability }, place) => place === 0 || toNumber(probability) >= 0.01,
  );
  const inferred = (seen.given.length > 0 ? [] : likely).map(
    ({ conceptId: id = "", probability }, place) =>
      row(
        tree.get(id).name,
        bar(0, probability),
        h("span", { class: "numeric" }, percent(probability)),
        action("Accept", id, () => add(id, place === 0 ? toNumber(probability) : 0)),
      ),
  );
  const ruledOut = seen.ruledOut.map((id) =>
    row(
      tree.get(id).name,
      badge("Ruled out", "bad"),
      action("Allow", id, () => store({ ruledOut: without(seen.ruledOut, id) })),
    ),
  );
  const others = tree.leaves.filter(({ id }) => !seen.given.includes(id));
  const field: Field = {
    name: "id",
    label: "Concept",
    options: others
      .toSorted((one, other) => one.name.localeCompare(other.name))
      .map(({ id, name }) => [id, name]),
    required: true,
  };
  const controls = mayWrite && [
    others.length > 0 &&
      askingButton(
        "Add a label",
        { title: "Add a label", fields: [field], verb: "Add" },
        ({ id = "" }) => add(id),
      ),
    given.length > 0 &&
      actionButton(seen.checked ? "Mark as unchecked" : "Mark as checked", () =>
        store({ checked: !seen.checked }),
      ),
  ];
  const subtitle =
    given.length === 0
      ? "It has no label. These concepts are the likeliest."
      : seen.checked && "Somebody has checked these.";
  return card({ title: "Labels", subtitle, controls }, rows([...given, ...inferred, ...ruledOut]));
}

function parametersCard(exercise: ExerciseJson, meanScore: string | undefined): Child {
  const figures = exercise.bankEntry
    ? PARAMETERS.map(([name, value]): [string, Child] => [name, value(exercise)])
    : [];
  return card(
    { title: "Parameters", controls: anchorBadge(exercise) },
    facts([["Answers", count(exercise.answerCount)], ["Mean score", meanScore ?? "–"], ...figures]),
    exercise.bankEntry
      ? parameterGlossary()
      : muted("It gets parameters from the first training that has answers to it."),
  );
}

function optionsCard({ courseId, mayWrite }: Context, options: ExerciseOptionsJson): Child {
  const { exerciseId, likelyKey, options: all = [] } = options;
  const field: Field = {
    name: "key",
    label: "Right option",
    value: likelyKey,
    options: all.map(({ choice = "" }) => [choice, choice]),
  };
  const text =
    "Every stored answer that chose this option gets full marks, and every other gets none.";
  const regrade = askingButton(
    "Correct the key",
    { title: "Correct the key", text, fields: [field], verb: "Regrade", isHardToUndo: true },
    ({ key = "" }) =>
      call("ResponseService/RegradeExercise", { courseId, exerciseId, rightChoices: [key] }),
  );
  return card(
    {
      title: "Options",
      subtitle: "The share of students who chose each, as of the last training.",
      controls: mayWrite && regrade,
    },
    optionTable(options),
  );
}

function exerciseView(
  context: Context,
  { exercise, twin, check, isSuspect, options }: Awaited<ReturnType<typeof readExercise>>,
): Child {
  const { courseId, mayWrite } = context;
  const { exerciseId = "", answerCount, record, basis } = exercise;
  if (basis === "EXERCISE_BASIS_TYPICAL" && !record && !check && !exercise.ruledOutConceptIds) {
    return emptyState(
      "The course has no such exercise",
      "Search by a part of its id or its text.",
      linkButton("Find an exercise", courseLink(courseId, "exercises")),
    );
  }
  const controls = [
    exerciseLink(exercise),
    mayWrite && [editButton(courseId, exercise), retirementButton(courseId, exercise)],
  ];
  return [
    heading(exerciseName(exerciseId), plural(answerCount, "answer"), controls),
    isRetired(exercise) &&
      notice(
        "plain",
        "This exercise is retired, so it is never selected or suggested. Its answers still count.",
      ),
    isSuspect &&
      notice(
        "warn",
        "The model prefers another concept. If the labels are right, mark them as checked.",
      ),
    card({ title: "Text" }, exerciseText(exercise, "full") ?? muted("This exercise has no text.")),
    check?.flags &&
      card(
        { title: "Flags" },
        flagsOf(check),
        twin && [
          h("strong", {}, exerciseName(twin.exerciseId, sceneOf(context))),
          exerciseText(twin, "full"),
        ],
      ),
    h(
      "div",
      { class: "pair" },
      labelsCard(context, exercise),
      parametersCard(
        exercise,
        check?.meanScore === undefined ? undefined : percent(check.meanScore),
      ),
    ),
    options && optionsCard(context, options),
  ];
}

export function exerciseScreen(context: Context, exerciseId: string): Child {
  const { signal, stamp } = context;
  return new Live(signal, {
    load: () => readExercise(context, exerciseId),
    draw: (data) => exerciseView(context, data),
    stamp,
  }).element;
}
