import type { AttemptPolicyJson, CourseJson } from "proto/course_pb";
import type { CoverageJson } from "proto/coverage_pb";
import type { ModelJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, interval, percent, plural, toNumber } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import { courseLink } from "../routes.ts";
import { type Child, h } from "../ui/dom.ts";
import { Live } from "../ui/live.ts";
import { linkButton, notice } from "../ui/widgets.ts";

const ATTEMPTS: Record<AttemptPolicyJson, string> = {
  ATTEMPT_POLICY_UNSPECIFIED: "all attempts count",
  ATTEMPT_POLICY_FIRST: "first attempts count",
  ATTEMPT_POLICY_LATEST: "latest attempts count",
  ATTEMPT_POLICY_BEST: "best attempts count",
  ATTEMPT_POLICY_ALL: "all attempts count",
};

function tile(name: string, value: string, detail: string): Child {
  return h(
    "div",
    { class: "card" },
    h("dt", {}, name),
    h("dd", {}, value),
    h("dd", { class: "muted" }, detail),
  );
}

function hitRate(coverage: CoverageJson): Child {
  const { estimatedHitRate: rate, estimatedHitRateLower, estimatedHitRateUpper } = coverage;
  if (rate === undefined) return tile("Inferred labels right", "–", "no inferred labels");
  const range = interval(estimatedHitRateLower, estimatedHitRateUpper);
  return tile("Inferred labels right", percent(rate), `an estimate; likely ${range}`);
}

function nextStep(context: Context, model: ModelJson | undefined, coverage: CoverageJson): Child {
  const { courseId, course, tree, mayWrite } = context;
  const step = (...advice: Child[]): Child => notice("info", h("div", {}, advice));
  const upload = (text: string): Child =>
    notice(
      "info",
      h("div", {}, text),
      mayWrite && linkButton("Upload answers", courseLink(courseId, "upload")),
    );
  if (!course.responseCount) return upload("This course has no answers yet.");
  if (tree.leaves.length === 0) {
    const link = h(
      "a",
      { href: courseLink(courseId, "settings", "concepts") },
      "Add some, or go on with one",
    );
    return step("This course has no concepts yet. ", mayWrite && [link, "."]);
  }
  if (context.openJob) return undefined;
  if (!model)
    return step(
      `Its results are rough until it has a model. ${mayWrite ? "Train the first model." : ""}`,
    );
  if (isStale(course, model))
    return step(`The data have changed since model ${model.modelVersion} was trained.`);
  if (coverage.anchored || tree.leaves.length === 1 || !mayWrite) return undefined;
  return step(
    "Some concepts have no labelled exercise. ",
    h("a", { href: courseLink(courseId, "labelling") }, "Label the suggested exercises"),
    " to improve the inferred labels.",
  );
}

const isStale = (course: CourseJson, model: ModelJson): boolean =>
  !course.modelPinned && toNumber(course.watermark) > toNumber(model.watermark);

function summary(context: Context, model: ModelJson | undefined, coverage: CoverageJson): Child {
  const { course, tree, leftOutNotice } = context;
  const exercises =
    toNumber(coverage.labelledExerciseCount) + toNumber(coverage.inferredExerciseCount);
  const chapters = tree.concepts.length - tree.leaves.length;
  return [
    h(
      "dl",
      { class: "tiles" },
      tile(
        "Responses",
        count(course.responseCount),
        ATTEMPTS[course.settings?.attemptPolicy ?? "ATTEMPT_POLICY_UNSPECIFIED"],
      ),
      tile(
        "Students",
        model?.jobId ? count(model.studentCount) : "–",
        model?.jobId ? `in model ${model.modelVersion}` : "counted in training",
      ),
      tile(
        "Exercises",
        model ? count(exercises) : "–",
        `${count(coverage.labelledExerciseCount)} labelled`,
      ),
      tile(
        "Concepts",
        count(tree.leaves.length),
        chapters ? `in ${plural(chapters, "chapter")}` : "no chapters",
      ),
      tree.leaves.length > 1 && hitRate(coverage),
    ),
    nextStep(context, model, coverage),
    model?.notices?.map((text) => notice("warn", inPlainWords(text))),
    leftOutNotice && notice("warn", inPlainWords(leftOutNotice)),
  ];
}

// The size of the course's data, and what to do with them next.
export function overview(context: Context): Child {
  const { courseId } = context;
  const stamp = (): string => `${context.stamp()} ${Boolean(context.openJob)}`;
  return new Live(context.signal, {
    async load() {
      const [{ course: coverage = {} }, trained] = await Promise.all([
        call("ExerciseService/GetCoverage", { courseId }),
        context.course.activeModelVersion
          ? call("TrainingService/GetModel", { courseId })
          : undefined,
      ]);
      return { coverage, model: trained?.model, stamp: stamp() };
    },
    draw: ({ model, coverage }) => summary(context, model, coverage),
    stamp,
  }).element;
}
