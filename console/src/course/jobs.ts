import type { Job_StateJson, JobJson } from "proto/training_pb";
import { dateAndTime, duration } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import type { Child } from "../ui/dom.ts";
import { table } from "../ui/table.ts";
import { badge, emptyState, muted, type Tone } from "../ui/widgets.ts";

const STATES: Record<Job_StateJson, [string, Tone]> = {
  STATE_UNSPECIFIED: ["Unknown", "plain"],
  STATE_WAITING: ["Waiting", "plain"],
  STATE_RUNNING: ["Running", "info"],
  STATE_SUCCEEDED: ["Succeeded", "good"],
  STATE_FAILED: ["Failed", "bad"],
  STATE_CANCELLED: ["Cancelled", "plain"],
  STATE_REJECTED: ["Rejected", "warn"],
};

export const jobState = ({ state = "STATE_UNSPECIFIED" }: JobJson): Child =>
  badge(...STATES[state]);

// Why the job was tried again, and why it has failed.
export function jobTrouble({ attempts = 0, retryCause, error, stage, endTime }: JobJson): string {
  const sentences = [];
  if (retryCause)
    sentences.push(
      `This ${endTime ? "took" : "is attempt"} ${attempts}${endTime ? " attempts" : ""}.`,
      inPlainWords(`the one before ended because ${retryCause}`),
    );
  if (error && (endTime || stage === "interrupted")) sentences.push(inPlainWords(error));
  return sentences.join(" ");
}

export function jobTable(jobs: JobJson[]): Child {
  if (jobs.length === 0) return emptyState("No jobs yet", "Each training will be listed here.");
  return table("Jobs", jobs, [
    { title: "Job", cell: (job) => job.jobId },
    {
      title: "State",
      cell: (job) => [jobState(job), muted(jobTrouble(job))],
    },
    { title: "Queued", cell: (job) => dateAndTime(job.createTime) },
    {
      title: "Trigger",
      minor: true,
      cell: (job) => (job.automatic ? "Automatic" : "Request"),
    },
    {
      title: "Took",
      numeric: true,
      minor: true,
      cell: ({ startTime, endTime }) => startTime && endTime && duration(startTime, endTime),
    },
    { title: "Model", numeric: true, minor: true, cell: (job) => job.modelVersion },
  ]);
}
