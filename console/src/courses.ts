import type { CourseJson } from "proto/course_pb";
import { call } from "./api.ts";
import { count, date } from "./format.ts";
import { courseLink } from "./routes.ts";
import { type Child, h } from "./ui/dom.ts";
import { paged } from "./ui/paged.ts";
import { command, emptyState } from "./ui/states.ts";
import { table } from "./ui/table.ts";
import { badge, heading } from "./ui/widgets.ts";

function courseTable(courses: CourseJson[]): Child {
  if (courses.length === 0) {
    return emptyState(
      "No courses yet",
      "Import one from a terminal, then reload this page.",
      command("cogd import --course maths --concepts concepts.csv --responses responses.csv"),
    );
  }
  return table("Courses", courses, [
    {
      title: "Course",
      cell: ({ courseId = "" }) => h("a", { href: courseLink(courseId) }, courseId),
    },
    { title: "Responses", numeric: true, cell: (course) => count(course.responseCount) },
    {
      title: "Model",
      cell: ({ activeModelVersion: version }) =>
        version ? badge(`Model ${version}`, "good") : badge("Not trained"),
    },
    { title: "Created", minor: true, cell: (course) => date(course.createTime) },
  ]);
}

export async function coursesScreen(): Promise<Child> {
  const list = await paged(async (pageToken) => {
    const reply = await call("CourseService/ListCourses", { pageToken });
    return [reply.courses, reply.nextPageToken];
  }, courseTable);
  return [heading("Courses"), h("section", { class: "card" }, list.element)];
}
