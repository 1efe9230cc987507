import { call } from "../api.ts";
import type { Context } from "../context.ts";
import type { Child } from "../ui/dom.ts";
import { Region } from "../ui/states.ts";
import { button, card, heading } from "../ui/widgets.ts";
import { importList } from "./imports.ts";
import { jobTable } from "./jobs.ts";
import { modelList } from "./models.ts";
import { overview } from "./overview.ts";
import { Training } from "./training.ts";

export function courseScreen(context: Context): Child {
  const { courseId, course, mayWrite } = context;
  const [data, models, jobs] = [new Region(), new Region(), new Region()];
  const refresh = (): void => {
    data.refresh(async () => {
      const { course = {}, leftOutNotice } = await call("CourseService/GetCourse", { courseId });
      models.refresh(() => modelList({ ...context, course }, refresh));
      return overview({ ...context, course }, leftOutNotice);
    });
  };
  const training = new Training(context, (recent) => {
    jobs.refresh(() => jobTable(recent));
    refresh();
  });
  const schedule = course.settings?.retraining?.automatic
    ? "This course retrains automatically when its data change."
    : "This course retrains only on request.";
  return [
    heading(
      courseId,
      schedule,
      mayWrite && button("Train", () => training.start(), { primary: true }),
    ),
    training.element,
    data.element,
    card(
      { title: "Models", subtitle: "Log loss is on held-out answers, and lower is better." },
      models.element,
    ),
    card({ title: "Recent jobs" }, jobs.element),
    card({ title: "Imports" }, new Region(() => importList(context)).element),
  ];
}
