// Sets two models side by side, on the same students.
import type { ConceptProficiencyJson } from "proto/diagnosis_pb";
import type { ModelJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, fixed, percent, plural, toNumber } from "../format.ts";
import { showDialog } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { Region } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { button, muted } from "../ui/widgets.ts";

const MAX_ENTRIES = 20_000;
const MAX_STUDENTS = 200;

const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

async function comparison({ courseId, tree }: Context, model: ModelJson): Promise<Child> {
  const pageSize = Math.min(MAX_STUDENTS, Math.floor(MAX_ENTRIES / tree.concepts.length));
  const [{ model: active = {} }, { students = [] }] = await Promise.all([
    call("TrainingService/GetModel", { courseId }),
    call("StudentService/ListStudents", {
      courseId,
      pageSize,
      order: "ORDER_LAST_ANSWER",
      descending: true,
    }),
  ]);
  const studentIds = students.map(({ studentId = "" }) => studentId);
  const conceptIds = tree.leaves.map(({ id }) => id);
  const diagnose = async ({ modelVersion }: ModelJson): Promise<ConceptProficiencyJson[]> => {
    const reply = await call("DiagnosisService/BatchGetProficiency", {
      courseId,
      studentIds,
      conceptIds,
      modelVersion,
    });
    return (reply.students ?? []).flatMap(({ concepts = [] }) => concepts);
  };
  const [own, actives] = await Promise.all([diagnose(model), diagnose(active)]);
  const answered = [...own.keys()].filter(
    (place) => own[place]?.answers && actives[place]?.answers,
  );
  if (answered.length === 0) return muted("No student has answers on a concept under both models.");
  const figures = (
    entries: ConceptProficiencyJson[],
    { answerCount, labelledExerciseCount }: ModelJson,
  ): string[] => {
    const kept = answered.map((place) => entries[place] ?? {});
    return [
      percent(mean(kept.map((entry) => toNumber(entry.proficiency)))),
      `${fixed(100 * mean(kept.map((entry) => toNumber(entry.upper) - toNumber(entry.lower))), 0)} points`,
      count(kept.filter((entry) => entry.state === "CONCEPT_STATE_MASTERED").length),
      count(answerCount),
      count(labelledExerciseCount),
    ];
  };
  const [left, right] = [figures(own, model), figures(actives, active)];
  const names = [
    "Mean proficiency",
    "Width of an interval",
    "Masteries",
    "Answers in training",
    "Labelled exercises",
  ];
  const gap = mean(
    answered.map((place) =>
      Math.abs(toNumber(own[place]?.proficiency) - toNumber(actives[place]?.proficiency)),
    ),
  );
  return [
    h(
      "p",
      {},
      `For the ${plural(studentIds.length, "student")} who answered last, the two differ by ${fixed(100 * gap, 1)} points of proficiency on average.`,
    ),
    table(
      "Comparison",
      [...names.keys()],
      [
        { title: "Figure", cell: (place) => names[place] },
        { title: `Model ${model.modelVersion}`, numeric: true, cell: (place) => left[place] },
        { title: `Model ${active.modelVersion}`, numeric: true, cell: (place) => right[place] },
      ],
    ),
  ];
}

export function compareWithActive(context: Context, model: ModelJson): void {
  showDialog(`Model ${model.modelVersion} beside the active one`, (close) => [
    new Region(() => comparison(context, model)).element,
    h("div", { class: "buttons" }, button("Close", close)),
  ]);
}
