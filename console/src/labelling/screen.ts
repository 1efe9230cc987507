import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { startTraining, trainingStatus } from "../course/training.ts";
import { exerciseList } from "../exercises/list.ts";
import { count } from "../format.ts";
import { courseLink, withChoices } from "../routes.ts";
import { actionButton } from "../ui/actions.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { Live, onCatchUp } from "../ui/live.ts";
import { card, emptyState, heading, linkButton, segments, tab } from "../ui/widgets.ts";
import { Desk } from "./desk.ts";
import { bindKeys } from "./keys.ts";
import { coverageView, recentDecisions } from "./progress.ts";
import { type Queue, SUGGESTIONS, SUSPECTS } from "./queues.ts";
import { sessionFor } from "./session.ts";

function workspace(context: Context, queue: Queue): Child {
  const { courseId, mayWrite, signal, stamp } = context;
  const session = sessionFor(context, queue);
  const coverage = new Live(signal, {
    load: () => call("ExerciseService/GetCoverage", { courseId }),
    draw: (reply) => coverageView(courseId, reply),
    stamp,
  });
  const recent = h("div", {}, recentDecisions(context, session.decisions));
  const desk = new Desk(context, session, () => {
    fill(recent, recentDecisions(context, session.decisions));
    coverage.refresh();
  });
  let modelVersion: string | undefined;
  onCatchUp(signal, async () => {
    if (modelVersion !== context.course.activeModelVersion) session.forgetUpcoming();
    modelVersion = context.course.activeModelVersion;
  });
  const retrain = actionButton(
    "Retrain",
    () => {
      // The next Enter is meant for the exercise, and not for this button.
      desk.focus();
      return startTraining(context);
    },
    { key: "T" },
  );
  if (mayWrite) bindKeys({ t: () => retrain.click() }, {}, signal);
  const subtitle =
    "The share of inferred labels that are right. Retraining puts new labels to use.";
  const progress = card(
    { title: "Estimated hit rate", subtitle },
    coverage.element,
    trainingStatus(context),
    mayWrite && retrain,
  );
  return h(
    "div",
    { class: "workspace" },
    desk.element,
    h("div", { class: "stack" }, progress, mayWrite && card({ title: "Latest decisions" }, recent)),
  );
}

function parts({ courseId, signal, stamp }: Context, part: string | undefined): Child {
  const link = (...path: string[]): string => courseLink(courseId, "labelling", ...path);
  const countOf = async (filter: "FILTER_SUSPECT" | "FILTER_FLAGGED"): Promise<string> =>
    count(
      (await call("ExerciseService/SearchExercises", { courseId, filter, pageSize: 1 })).totalCount,
    );
  return new Live(signal, {
    load: () => Promise.all([countOf("FILTER_SUSPECT"), countOf("FILTER_FLAGGED")]),
    draw: ([suspects, flagged]) =>
      segments(
        "Labelling",
        tab("Suggested", link(), part !== "suspects" && part !== "flagged"),
        tab(`Suspects (${suspects})`, link("suspects"), part === "suspects"),
        tab(`Flagged (${flagged})`, link("flagged"), part === "flagged"),
      ),
    stamp,
  }).element;
}

export function labellingScreen(context: Context, part: string | undefined): Child {
  if (context.tree.leaves.length < 2 && part !== "flagged") {
    return [
      heading("Labelling"),
      emptyState(
        "There are no concepts to choose between",
        "Labelling starts once the course has at least two.",
        linkButton("See the concepts", courseLink(context.courseId, "settings", "concepts")),
      ),
    ];
  }
  const list = withChoices(courseLink(context.courseId, "exercises"), {
    show: part === "suspects" ? "suspect" : "",
  });
  const link = h(
    "a",
    { href: list },
    part === "suspects" ? "See all suspects in a list" : "Find an exercise by its id or its text",
  );
  return [
    heading("Labelling", link, parts(context, part)),
    part === "flagged"
      ? exerciseList(context, "flagged")
      : workspace(context, part === "suspects" ? SUSPECTS : SUGGESTIONS),
  ];
}
