import type { JobJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { percent, toNumber } from "../format.ts";
import { askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { Live, onCatchUp } from "../ui/live.ts";
import { muted, notice } from "../ui/widgets.ts";
import { jobTrouble } from "./jobs.ts";

// A job that is under way may already have read the data, but one that waits has not.
export const startTraining = ({ courseId }: Context, warm = false): Promise<unknown> =>
  call("TrainingService/StartTraining", { courseId, warm });

function describe(job: JobJson): string {
  if (job.state === "STATE_WAITING") return `Job ${job.jobId} is waiting for a worker`;
  return `Job ${job.jobId}: ${job.stage ?? "starting"}, ${percent(job.progress)}`;
}

function failure(job: JobJson): Child {
  const { jobId, state } = job;
  if (state !== "STATE_FAILED" && state !== "STATE_REJECTED") return undefined;
  const outcome = state === "STATE_FAILED" ? "failed" : "made a model that was rejected";
  return notice(
    "warn",
    h("div", {}, h("strong", {}, `Job ${jobId} ${outcome}`), h("p", {}, jobTrouble(job))),
  );
}

function cancelButton(courseId: string, jobId: string | undefined): Child {
  const text = "Its work so far is lost. The active model stays.";
  return askingButton(
    "Cancel",
    { title: `Cancel job ${jobId}?`, text, verb: "Cancel the job", isHardToUndo: true },
    () => call("TrainingService/CancelJob", { courseId, jobId }),
  );
}

// The progress of the course's job, whoever started it, or else why the last one failed.
export function trainingStatus(context: Context): Child {
  // These change twice a second, and a button that was drawn again as often could not be clicked.
  const status = h("span");
  const progress = h("progress", { "aria-label": "Training" });
  const showProgress = async (): Promise<void> => {
    status.textContent = context.openJob ? describe(context.openJob) : "";
    progress.value = toNumber(context.openJob?.progress);
  };
  onCatchUp(context.signal, showProgress);
  showProgress();
  return new Live(context.signal, {
    load: () => {
      const job = context.openJob ?? context.jobs[0];
      return job && { ...job, progress: 0, stage: job.stage === "interrupted" ? job.stage : "" };
    },
    draw: (job) => {
      if (!job || job.endTime) return job && failure(job);
      const cancel = context.mayWrite && cancelButton(context.courseId, job.jobId);
      return h(
        "div",
        { class: "job-progress" },
        h("div", {}, status, progress, muted(jobTrouble(job))),
        cancel,
      );
    },
  }).element;
}
