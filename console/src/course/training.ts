import type { JobJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { capitalised, percent, toNumber } from "../format.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { Actions, notice, problem } from "../ui/states.ts";
import { button } from "../ui/widgets.ts";

const RECENT_JOBS = 8;
const BUSY_POLL_MS = 500;
const IDLE_POLL_MS = 4000;

function describe(job: JobJson): string {
  if (job.state === "STATE_WAITING") return `Job ${job.jobId} is waiting for a worker`;
  return `Job ${job.jobId}: ${job.stage ?? "starting"}, ${percent(job.progress)}`;
}

function failure({ jobId, state, error = "" }: JobJson): Child {
  if (state !== "STATE_FAILED" && state !== "STATE_REJECTED") return undefined;
  const outcome = state === "STATE_FAILED" ? "failed" : "made a model that was rejected";
  return notice(
    "warn",
    h("div", {}, h("strong", {}, `Job ${jobId} ${outcome}`), h("p", {}, capitalised(error))),
  );
}

// Starts training, and shows the progress of the course's jobs, whoever started them.
export class Training {
  readonly element: HTMLElement;
  readonly #context: Context;
  readonly #onChange: (jobs: JobJson[]) => void;
  readonly #actions = new Actions();
  readonly #trouble = h("div", { class: "outcome" });
  readonly #status = h("span");
  readonly #progress = h("progress", { "aria-label": "Training" });
  readonly #underWay: HTMLElement;
  #job: JobJson | undefined;
  #states: string | undefined;
  #timer = 0;
  #latestPoll = 0;

  // `onChange` gets the recent jobs at first, and whenever one of them changes its state.
  constructor(context: Context, onChange: (jobs: JobJson[]) => void) {
    this.#context = context;
    this.#onChange = onChange;
    this.#underWay = h(
      "div",
      { class: "job-progress", hidden: true },
      h("div", {}, this.#status, this.#progress),
      context.mayWrite && button("Cancel", () => this.#cancel()),
    );
    this.element = h(
      "div",
      { class: "training" },
      this.#actions.element,
      this.#trouble,
      this.#underWay,
    );
    this.#poll();
  }

  start(): void {
    this.#actions.run(async () => {
      await call("TrainingService/StartTraining", { courseId: this.#context.courseId });
      await this.#poll();
    });
  }

  #cancel(): void {
    this.#actions.run(async () => {
      const { courseId } = this.#context;
      await call("TrainingService/CancelJob", { courseId, jobId: this.#job?.jobId });
      await this.#poll();
    });
  }

  async #poll(): Promise<void> {
    const { courseId, signal } = this.#context;
    if (signal.aborted) return;
    const poll = ++this.#latestPoll;
    clearTimeout(this.#timer);
    try {
      const reply = await call("TrainingService/ListJobs", { courseId, pageSize: RECENT_JOBS });
      if (poll === this.#latestPoll) this.#show(reply.jobs ?? []);
    } catch (error) {
      if (this.#states !== "unknown") fill(this.#trouble, problem(error));
      this.#states = "unknown";
    }
    if (poll !== this.#latestPoll) return;
    this.#timer = setTimeout(() => this.#poll(), this.#job ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  #show(jobs: JobJson[]): void {
    this.#job = jobs.findLast((job) => !job.endTime);
    this.#underWay.hidden = !this.#job;
    this.#status.textContent = this.#job ? describe(this.#job) : "";
    this.#progress.value = toNumber(this.#job?.progress);
    const states = jobs.map((job) => `${job.jobId} ${job.state}`).join();
    if (states === this.#states) return;
    this.#states = states;
    fill(this.#trouble, jobs[0] && failure(jobs[0]));
    this.#onChange(jobs);
  }
}
