import type { Model_FoundationJson, ModelJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, dateAndTime, toNumber } from "../format.ts";
import { type Child, h } from "../ui/dom.ts";
import { paged } from "../ui/paged.ts";
import { Actions, emptyState, notice } from "../ui/states.ts";
import { type Column, table } from "../ui/table.ts";
import { badge, button, muted } from "../ui/widgets.ts";

const FOUNDATIONS: Record<Model_FoundationJson, string> = {
  FOUNDATION_UNSPECIFIED: "",
  FOUNDATION_THIN: "Thin",
  FOUNDATION_FAIR: "Fair",
  FOUNDATION_SOLID: "Solid",
};

function identity(model: ModelJson): Child {
  const { modelVersion, active, pinned, rejection, leftOutStages, newScale, sourceCourseId } =
    model;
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
    sourceCourseId && muted(`From ${sourceCourseId}`),
    rejection && muted(rejection),
    leftOutStages && muted(`Trained without: ${leftOutStages.join("; ")}`),
  ];
}

function logLoss({ heldOut }: ModelJson): Child {
  if (!heldOut) return "Too few answers";
  const [own, plain] = [heldOut.logLoss, heldOut.irtLogLoss].map((loss) =>
    toNumber(loss).toFixed(3),
  );
  return [own, h("span", { class: "muted" }, ` IRT ${plain}`)];
}

function moved({ movement }: ModelJson): Child {
  if (!movement) return "";
  const masteries = `+${count(movement.gainedMasteryCount)} −${count(movement.lostMasteryCount)}`;
  return [
    `${(100 * toNumber(movement.meanChange)).toFixed(1)} points`,
    muted(`${masteries} mastered`),
  ];
}

const COLUMNS: Column<ModelJson>[] = [
  { title: "Model", cell: identity },
  { title: "Published", minor: true, cell: (model) => dateAndTime(model.createTime) },
  { title: "Answers", numeric: true, minor: true, cell: (model) => count(model.answerCount) },
  { title: "Labelled", numeric: true, cell: (model) => count(model.labelledExerciseCount) },
  { title: "Log loss", numeric: true, minor: true, cell: logLoss },
  { title: "Moved", numeric: true, minor: true, cell: moved },
  {
    title: "Foundation",
    minor: true,
    cell: ({ foundation }) => foundation && FOUNDATIONS[foundation],
  },
];

export async function modelList(context: Context, onActivated: () => void): Promise<Child> {
  const { courseId, course, isAdmin } = context;
  const activeVersion = course.activeModelVersion;
  const actions = new Actions();
  const activate = (modelVersion: string | undefined, pin: boolean): Promise<void> =>
    actions.run(async () => {
      await call("TrainingService/ActivateModel", { courseId, modelVersion, pin });
      onActivated();
    });
  // Without the pin, the next automatic training would undo a rollback.
  const activation = ({ modelVersion, active }: ModelJson): Child => {
    const isOlder = toNumber(modelVersion) < toNumber(activeVersion);
    const label = `${isOlder ? "Roll back to" : "Activate"} ${modelVersion}`;
    return !active && button(label, () => activate(modelVersion, isOlder));
  };
  const columns = isAdmin
    ? [...COLUMNS, { title: "Action", numeric: true, cell: activation }]
    : COLUMNS;
  const list = await paged(
    async (pageToken) => {
      const request = { courseId, pageToken, pageSize: 8, showRejected: true };
      const reply = await call("TrainingService/ListModels", request);
      return [reply.models, reply.nextPageToken];
    },
    (models) =>
      models.length > 0
        ? table("Models", models, columns)
        : emptyState("No models yet", "Each training that succeeds publishes one."),
  );
  const pin = notice(
    "info",
    h("div", {}, `Model ${activeVersion} is pinned, so newer models do not replace it.`),
    isAdmin && button("Unpin", () => activate(undefined, false)),
  );
  return [course.modelPinned && pin, actions.element, list.element];
}
