import type { Context } from "../context.ts";
import { Training } from "../course/training.ts";
import { courseLink } from "../routes.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { Region } from "../ui/states.ts";
import { button, card, heading, tab } from "../ui/widgets.ts";
import { Desk } from "./desk.ts";
import { flaggedView } from "./flagged.ts";
import { bindKeys } from "./keys.ts";
import { coverageView, recentDecisions } from "./progress.ts";
import { type Queue, SUGGESTIONS, SUSPECTS } from "./queues.ts";
import { Session } from "./session.ts";

function workspace(context: Context, queue: Queue): Child {
  const { courseId, mayWrite, signal } = context;
  const session = new Session(courseId, queue);
  const coverage = new Region(() => coverageView(context));
  const recent = h("div", {}, recentDecisions(context, []));
  const desk = new Desk(context, session, queue, () => {
    fill(recent, recentDecisions(context, session.decisions));
    coverage.refresh(() => coverageView(context));
  });
  let modelVersion = context.course.activeModelVersion;
  const training = new Training(context, (jobs) => {
    const newest = jobs.find((job) => job.state === "STATE_SUCCEEDED")?.modelVersion;
    if (newest === modelVersion) return;
    modelVersion = newest;
    session.forgetUpcoming();
    coverage.refresh(() => coverageView(context));
  });
  const retrain = (): void => training.start();
  if (mayWrite) bindKeys({ t: retrain }, {}, signal);
  const progress = card(
    {
      title: "Estimated hit rate",
      subtitle: "The share of inferred labels that are right. Retraining puts new labels to use.",
    },
    coverage.element,
    training.element,
    mayWrite && button("Retrain", retrain, { key: "T" }),
  );
  return h(
    "div",
    { class: "workspace" },
    desk.element,
    h("div", { class: "stack" }, progress, mayWrite && card({ title: "Latest decisions" }, recent)),
  );
}

export function labellingScreen(context: Context, part: string | undefined): Child {
  const link = (...path: string[]): string => courseLink(context.courseId, "labelling", ...path);
  const parts = h(
    "nav",
    { class: "segments", "aria-label": "Labelling" },
    tab("Suggested", link(), part !== "suspects" && part !== "flagged"),
    tab("Suspects", link("suspects"), part === "suspects"),
    tab("Flagged", link("flagged"), part === "flagged"),
  );
  return [
    heading("Labelling", undefined, parts),
    part === "flagged"
      ? new Region(() => flaggedView(context)).element
      : workspace(context, part === "suspects" ? SUSPECTS : SUGGESTIONS),
  ];
}
