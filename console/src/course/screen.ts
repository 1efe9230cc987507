import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { sceneOf } from "../reading.ts";
import { courseLink } from "../routes.ts";
import { actionButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { Live } from "../ui/live.ts";
import { card, heading, segments, tab } from "../ui/widgets.ts";
import { importList } from "./imports.ts";
import { jobTable } from "./jobs.ts";
import { accuracyOverTime, modelList } from "./models.ts";
import { overview } from "./overview.ts";
import { type Quality, qualityCards } from "./quality.ts";
import { startTraining, trainingStatus } from "./training.ts";

async function readQuality({ courseId, course }: Context): Promise<Quality> {
  const isTrained = Boolean(course.activeModelVersion);
  const [coverage, exposures, record, precision] = await Promise.all([
    call("ExerciseService/GetCoverage", { courseId }),
    call("ExamService/ListExposures", { courseId, pageSize: 20 }),
    isTrained ? call("TrainingService/GetTrainingRecord", { courseId }) : undefined,
    // A model that was trained without answers has no bank.
    isTrained && course.responseCount
      ? call("ExamService/GetPrecision", { courseId }).catch(() => undefined)
      : undefined,
  ]);
  return { coverage, exposures, record, precision };
}

function quality(context: Context): Child {
  const { signal, stamp } = context;
  return new Live(signal, {
    load: () => readQuality(context),
    draw: (data) => qualityCards(sceneOf(context), data),
    stamp,
  }).element;
}

function activity(context: Context): Child {
  const subtitle =
    "How much less error each model's forecasts made than always forecasting the mean score.";
  return [
    overview(context),
    card({ title: "Models" }, modelList(context)),
    card({ title: "Live accuracy", subtitle }, accuracyOverTime(context)),
    card(
      { title: "Recent jobs" },
      new Live(context.signal, { load: () => context.jobs, draw: jobTable }).element,
    ),
    card({ title: "Imports" }, importList(context)),
  ];
}

export function courseScreen(context: Context, view: string): Child {
  const { courseId, mayWrite, signal } = context;
  const title = new Live(signal, {
    load: () => ({
      isAutomatic: context.course.settings?.retraining?.automatic,
      isTraining: Boolean(context.openJob),
    }),
    draw: ({ isAutomatic, isTraining }) =>
      heading(
        courseId,
        `This course retrains ${isAutomatic ? "automatically when its data change" : "only on request"}.`,
        [
          segments(
            "Course",
            tab("Overview", courseLink(courseId), view === ""),
            tab("Quality", courseLink(courseId, "quality"), view === "quality"),
          ),
          mayWrite && h("a", { class: "button", href: courseLink(courseId, "upload") }, "Upload"),
          mayWrite &&
            !isTraining &&
            actionButton("Train", () => startTraining(context), { primary: true }),
        ],
      ),
  });
  return [
    title.element,
    trainingStatus(context),
    view === "quality" ? quality(context) : activity(context),
  ];
}
