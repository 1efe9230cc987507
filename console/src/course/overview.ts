import type { AttemptPolicyJson, CourseJson } from "proto/course_pb";
import type { CoverageJson } from "proto/coverage_pb";
import type { ModelJson } from "proto/training_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { capitalised, count, interval, percent, plural, shellWord, toNumber } from "../format.ts";
import { courseLink } from "../routes.ts";
import { type Child, h } from "../ui/dom.ts";
import { command, notice } from "../ui/states.ts";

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
  if (rate === undefined) return tile("Estimated hit rate", "–", "no inferred labels");
  const range = interval(estimatedHitRateLower, estimatedHitRateUpper);
  return tile("Estimated hit rate", percent(rate), `90% interval ${range}`);
}

function nextStep(context: Context, model: ModelJson | undefined, coverage: CoverageJson): Child {
  const { courseId, course, tree, mayWrite } = context;
  const step = (...advice: Child[]): Child => notice("info", h("div", {}, advice));
  const importing = (files: string): Child =>
    command(`cogd import --course ${shellWord(courseId)} ${files}`);
  if (tree.leaves.length === 0) {
    return step(
      "This course has no concepts. Import them, then reload this page.",
      importing("--concepts concepts.csv"),
    );
  }
  if (!model && !course.responseCount) {
    return step(
      "This course has no responses, so it answers from priors. Record or import some, then train.",
      importing("--responses responses.csv"),
    );
  }
  if (!model) {
    return step(
      `The course answers from priors. ${mayWrite ? "Train" : "Ask someone who may write to train"} the first model.`,
    );
  }
  if (isStale(course, model))
    return step(`The data have changed since model ${model.modelVersion} was trained.`);
  if (coverage.anchored || !mayWrite) return undefined;
  return step(
    "Some concepts have no labelled exercise. ",
    h("a", { href: courseLink(courseId, "labelling") }, "Label the suggested exercises"),
    " to improve the inferred labels.",
  );
}

const isStale = (course: CourseJson, model: ModelJson): boolean =>
  !course.modelPinned && toNumber(course.watermark) > toNumber(model.watermark);

// The size of the course's data, and what to do with them next.
export async function overview(context: Context, leftOutNotice?: string): Promise<Child> {
  const { courseId, course, tree } = context;
  const [{ course: coverage = {} }, { model }] = await Promise.all([
    call("ExerciseService/GetCoverage", { courseId }),
    course.activeModelVersion
      ? call("TrainingService/GetModel", { courseId })
      : { model: undefined },
  ]);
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
      hitRate(coverage),
    ),
    nextStep(context, model, coverage),
    model?.notices?.map((text) => notice("warn", capitalised(text))),
    leftOutNotice && notice("warn", capitalised(leftOutNotice)),
  ];
}
