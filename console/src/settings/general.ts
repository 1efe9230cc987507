import type { AttemptPolicyJson, CourseSettingsJson } from "proto/course_pb";
import { ApiError, call } from "../api.ts";
import type { Context } from "../context.ts";
import { toNumber } from "../format.ts";
import { askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Field } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import { card, row, rows } from "../ui/widgets.ts";

interface Setting extends Omit<Field, "name" | "value"> {
  read: (settings: CourseSettingsJson) => string;
  // The settings that change, for a text that was entered.
  write: (text: string) => CourseSettingsJson;
}

const inPercent = (share: CourseSettingsJson["masteryThreshold"]): string =>
  `${Number((100 * toNumber(share)).toFixed(4))}`;
const PERCENT = { type: "number", min: 0, max: 100 } as const;

const SETTINGS: Setting[] = [
  {
    label: "Mastery threshold, in percent",
    hint: "The expected score from which a concept counts as mastered.",
    ...PERCENT,
    read: (settings) => inPercent(settings.masteryThreshold),
    write: (text) => ({ masteryThreshold: Number(text) / 100 }),
  },
  {
    label: "Attempts that count",
    hint: "For a student who answers an exercise several times. It applies from the next training.",
    options: [
      ["ATTEMPT_POLICY_ALL", "All"],
      ["ATTEMPT_POLICY_FIRST", "The first"],
      ["ATTEMPT_POLICY_LATEST", "The latest"],
      ["ATTEMPT_POLICY_BEST", "The best"],
    ],
    read: (settings) => settings.attemptPolicy ?? "",
    write: (text) => ({ attemptPolicy: text as AttemptPolicyJson }),
  },
  {
    label: "Training",
    hint: "Automatic training follows new answers, labels and concepts.",
    options: [
      ["true", "Automatic"],
      ["false", "On request"],
    ],
    read: (settings) => `${settings.retraining?.automatic}`,
    write: (text) => ({ retraining: { automatic: text === "true" } }),
  },
  {
    label: "New answers before a training",
    hint: "A young course is also trained whenever its answers have doubled.",
    type: "number",
    min: 1,
    read: (settings) => settings.retraining?.minNewResponses ?? "",
    write: (text) => ({ retraining: { minNewResponses: text } }),
  },
  {
    label: "Models to keep",
    hint: "Older ones are deleted at once, except the last of each month. 0 keeps all.",
    type: "number",
    min: 0,
    read: (settings) => `${settings.retention?.models ?? 0}`,
    write: (text) => ({ retention: { models: Number(text) } }),
  },
  {
    label: "Selections for new exercises, in percent",
    hint: "These are reserved for exercises that have fewer than 30 answers.",
    ...PERCENT,
    read: (settings) => inPercent(settings.newExerciseShare ?? 0.1),
    write: (text) => ({ newExerciseShare: Number(text) / 100 }),
  },
  {
    label: "Cap on exposure, in percent",
    hint: "The largest share of adaptive tests that one exercise may be in. 0 sets no cap.",
    ...PERCENT,
    read: (settings) => inPercent(settings.maxExposure),
    write: (text) => ({ maxExposure: Number(text) / 100 }),
  },
];

function settingRow(
  { courseId, isAdmin }: Context,
  settings: CourseSettingsJson,
  { read, write, ...field }: Setting,
): Child {
  const value = read(settings);
  const question = {
    title: "Change a setting",
    fields: [{ ...field, name: "value", value, required: true }],
    verb: "Save",
  };
  const change = async ({ value: text = "" }): Promise<unknown> => {
    const { course } = await call("CourseService/GetCourse", { courseId });
    if (read(course?.settings ?? {}) !== value)
      throw new ApiError("aborted", "This setting has changed meanwhile.");
    return call("CourseService/UpdateCourse", { courseId, settings: write(text) });
  };
  return row(
    [h("strong", {}, field.label), h("small", {}, field.hint)],
    h(
      "span",
      { class: "value" },
      field.options?.find(([option]) => option === value)?.[1] ?? value,
    ),
    isAdmin && askingButton("Change", question, change, { name: `Change ${field.label}` }),
  );
}

function deleteButton(courseId: string): Child {
  const text =
    "This deletes the course with all of its answers, labels and models. It cannot be undone.";
  const fields = [{ name: "typed", label: "Type the course's name to confirm", required: true }];
  return askingButton(
    "Delete the course",
    { title: `Delete ${courseId}?`, text, fields, verb: "Delete", isHardToUndo: true },
    async ({ typed }) => {
      if (typed !== courseId.trim())
        throw new ApiError("invalid_argument", "That is not the course's name.");
      await call("CourseService/DeleteCourse", { courseId });
      location.replace("#/");
    },
  );
}

export function generalCard(context: Context): Child {
  const list = new Live(context.signal, {
    load: () => context.course.settings ?? {},
    draw: (settings) => rows(SETTINGS.map((setting) => settingRow(context, settings, setting))),
  });
  return card(
    { title: "General", controls: context.isAdmin && deleteButton(context.courseId) },
    list.element,
  );
}
