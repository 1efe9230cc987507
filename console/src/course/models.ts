import type { LiveAccuracyJson, Model_FoundationJson, ModelJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, dateAndTime, fixed, percent, plural, toNumber } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import { actionButton, askingButton } from "../ui/actions.ts";
import { chart } from "../ui/chart.ts";
import { type Child, h } from "../ui/dom.ts";
import { growingList } from "../ui/lists.ts";
import { Live } from "../ui/live.ts";
import { type Column, table } from "../ui/table.ts";
import { badge, button, emptyState, glossary, muted, notice } from "../ui/widgets.ts";
import { compareWithActive } from "./comparison.ts";

// With fewer, the figure is mostly chance.
const MIN_LIVE_ANSWERS = 100;
const CHARTED_MODELS = 100;

const FOUNDATIONS: Record<Model_FoundationJson, string> = {
  FOUNDATION_UNSPECIFIED: "",
  FOUNDATION_THIN: "Few answers",
  FOUNDATION_FAIR: "Enough answers",
  FOUNDATION_SOLID: "Plenty of answers",
};

const GLOSSARY: [string, string][] = [
  [
    "Rests on",
    "How many answers the model was trained on. With few, diagnoses are wide, and will change much as more arrive.",
  ],
  [
    "Against the last",
    "How much less error it made than the model before it, on the same answers, which neither had seen. There is no such figure without new answers.",
  ],
  [
    "Moved",
    "How far it changed a student's proficiency on average, and how many masteries it gave and took.",
  ],
  [
    "Live accuracy",
    "How much less error its forecasts made than always forecasting the mean score, on the answers that came while it was active.",
  ],
  ["Pinned", "It stays active when newer models are trained."],
];

function identity({
  modelVersion,
  active,
  pinned,
  rejection,
  leftOutStages,
  newScale,
  sourceCourseId,
  createTime,
}: ModelJson): Child {
  return [
    h(
      "div",
      { class: "inline" },
      h("strong", {}, modelVersion),
      active && badge("Active", "good"),
      pinned && badge("Pinned", "info"),
      rejection && badge("Rejected", "warn"),
      newScale && badge("New scale", "info"),
    ),
    muted(dateAndTime(createTime)),
    sourceCourseId && muted(`From ${sourceCourseId}`),
    rejection && muted(inPlainWords(rejection)),
    leftOutStages && muted(`Trained without: ${leftOutStages.join("; ")}`),
  ];
}

const withDetail = (figure: string, detail: string): Child => [figure, muted(detail)];

const lessError = (share: number): string =>
  `${fixed(100 * Math.abs(share), 1)}% ${share < 0 ? "more" : "less"} error`;

// Each model is judged on answers of its own, so its bare loss cannot be compared with another's.
function againstTheLast({ heldOut }: ModelJson): Child {
  if (heldOut?.activeLogLoss === undefined) return "–";
  const gain = 1 - toNumber(heldOut.logLoss) / toNumber(heldOut.activeLogLoss);
  return withDetail(lessError(gain), `on ${plural(heldOut.answerCount, "answer")}`);
}

function skillOf(live: LiveAccuracyJson | undefined): number | undefined {
  if (toNumber(live?.answerCount) < MIN_LIVE_ANSWERS || !live?.constantLogLoss) return undefined;
  return 1 - toNumber(live.logLoss) / toNumber(live.constantLogLoss);
}

function liveAccuracy({ liveAccuracy: live }: ModelJson): Child {
  const skill = skillOf(live);
  return skill === undefined
    ? "–"
    : withDetail(lessError(skill), `on ${plural(live?.answerCount, "answer")}`);
}

function moved({ movement }: ModelJson): Child {
  if (!movement) return "–";
  const masteries = `+${count(movement.gainedMasteryCount)} −${count(movement.lostMasteryCount)}`;
  return withDetail(
    `${fixed(100 * toNumber(movement.meanChange), 1)} points`,
    `${masteries} mastered`,
  );
}

const COLUMNS: Column<ModelJson>[] = [
  { title: "Model", cell: identity },
  {
    title: "Rests on",
    numeric: true,
    minor: true,
    cell: ({ answerCount, foundation = "FOUNDATION_UNSPECIFIED" }) =>
      withDetail(count(answerCount), FOUNDATIONS[foundation]),
  },
  { title: "Against the last", numeric: true, minor: true, cell: againstTheLast },
  { title: "Moved", numeric: true, minor: true, cell: moved },
  { title: "Live accuracy", numeric: true, minor: true, cell: liveAccuracy },
];

// Each request names the state that the user has seen, so the server refuses it if that has changed.
function activation({ courseId, course }: Context) {
  const seen = {
    expectedModelVersion: course.activeModelVersion ?? "0",
    expectedPinned: course.modelPinned ?? false,
  };
  return (modelVersion: string | undefined, pin: boolean): Promise<unknown> =>
    call("TrainingService/ActivateModel", { courseId, modelVersion, pin, ...seen });
}

function activateButton(context: Context, { modelVersion, rejection }: ModelJson): Child {
  const { activeModelVersion, modelPinned = false } = context.course;
  const isOlder = toNumber(modelVersion) < toNumber(activeModelVersion);
  const label = `${isOlder ? "Roll back to" : "Activate"} ${modelVersion}`;
  const warning = rejection ? `This model was rejected. ${inPlainWords(rejection)} ` : "";
  const activate = activation(context);
  const pin = {
    name: "pin",
    label: "Pin it",
    type: "checkbox",
    value: isOlder || modelPinned,
    hint: "Without a pin, the next training replaces it.",
  } as const;
  return askingButton(
    label,
    {
      title: `Make model ${modelVersion} the active one?`,
      text: `${warning}Every diagnosis will come from it at once.`,
      fields: [pin],
      verb: `Use model ${modelVersion}`,
      isHardToUndo: Boolean(rejection),
    },
    (values) => activate(modelVersion, Boolean(values.pin)),
  );
}

function modelTable(context: Context, models: ModelJson[]): Child {
  if (models.length === 0)
    return emptyState("No models yet", "Each training that succeeds publishes one.");
  const { course, isAdmin } = context;
  const activate = activation(context);
  const buttons = (model: ModelJson): Child =>
    !model.active &&
    h(
      "div",
      { class: "buttons" },
      course.activeModelVersion &&
        button("Compare", () => compareWithActive(context, model), {
          name: `Compare model ${model.modelVersion}`,
        }),
      isAdmin && activateButton(context, model),
    );
  return [
    course.modelPinned &&
      notice(
        "info",
        h(
          "div",
          {},
          `Model ${course.activeModelVersion} is pinned, so newer models do not replace it.`,
        ),
        isAdmin && actionButton("Unpin", () => activate(undefined, false)),
      ),
    table("Models", models, [...COLUMNS, { title: "Action", numeric: true, cell: buttons }]),
    glossary(GLOSSARY),
  ];
}

export function modelList(context: Context): Child {
  return growingList(context.signal, {
    name: "models",
    step: 8,
    async read(page) {
      const reply = await call("TrainingService/ListModels", {
        courseId: context.courseId,
        showRejected: true,
        ...page,
      });
      // The buttons rest on these two, so a change of either must draw the list again.
      const { activeModelVersion, modelPinned } = context.course;
      return [
        reply.models?.map((model) => ({ ...model, activeModelVersion, modelPinned })),
        reply.nextPageToken,
      ];
    },
    draw: (models) => modelTable(context, models),
  });
}

function accuracyChart(models: ModelJson[]): Child {
  const points = models
    .toReversed()
    .flatMap(({ liveAccuracy: live, createTime = "", modelVersion }) => {
      const value = skillOf(live);
      if (value === undefined) return [];
      const text = `Model ${modelVersion}, from ${dateAndTime(createTime)}: ${lessError(value)} on ${plural(live?.answerCount, "answer")}. Its forecasts were ${fixed(100 * toNumber(live?.calibrationError), 1)} points off the real means.`;
      return { x: Date.parse(createTime), value, text };
    });
  if (points.length === 0)
    return muted(`It is shown once ${MIN_LIVE_ANSWERS} answers have come in under one model.`);
  const values = points.map(({ value }) => value);
  const yRange: [number, number] = [Math.min(0, ...values), Math.max(0.2, ...values)];
  return chart(points, { title: "Live accuracy", yRange, yLabel: percent, guide: [0, 0] });
}

export function accuracyOverTime({ courseId, signal, stamp }: Context): Child {
  return new Live(signal, {
    load: () => call("TrainingService/ListModels", { courseId, pageSize: CHARTED_MODELS }),
    draw: ({ models = [] }) => accuracyChart(models),
    stamp,
  }).element;
}
