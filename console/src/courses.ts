import type { CourseJson } from "proto/course_pb";
import type { JobJson } from "proto/training_pb";
import type { Access } from "./access.ts";
import { call } from "./api.ts";
import { jobState } from "./course/jobs.ts";
import { count, date } from "./format.ts";
import { courseLink } from "./routes.ts";
import { askingButton } from "./ui/actions.ts";
import { type Child, h } from "./ui/dom.ts";
import { growingList } from "./ui/lists.ts";
import { table } from "./ui/table.ts";
import { badge, emptyState, heading } from "./ui/widgets.ts";

const MAX_AGE_MS = 10_000;

type Listed = CourseJson & { lastJob: JobJson | undefined };

function newCourseButton(): Child {
  const name = {
    name: "courseId",
    label: "Name",
    required: true,
    hint: "Such as maths-7. It cannot be changed later.",
  };
  return askingButton(
    "New course",
    { title: "New course", fields: [name], verb: "Create" },
    async ({ courseId = "" }) => {
      await call("CourseService/CreateCourse", { courseId });
      location.assign(courseLink(courseId, "upload"));
    },
    { primary: true },
  );
}

function courseTable(courses: Listed[], mayCreate: boolean): Child {
  if (courses.length === 0) {
    const advice = mayCreate
      ? "Choose “New course”, and then upload a spreadsheet of your students' answers."
      : "Ask an admin to create one.";
    return emptyState("No courses yet", advice);
  }
  return table("Courses", courses, [
    {
      title: "Course",
      loose: true,
      cell: ({ courseId = "" }) => h("a", { href: courseLink(courseId) }, courseId),
    },
    {
      title: "Responses",
      numeric: true,
      minor: true,
      cell: (course) => count(course.responseCount),
    },
    {
      title: "Model",
      cell: ({ activeModelVersion: version }) =>
        version ? badge(`Model ${version}`, "good") : badge("Not trained"),
    },
    { title: "Last training", cell: ({ lastJob }) => lastJob && jobState(lastJob) },
    { title: "Created", minor: true, cell: (course) => date(course.createTime) },
  ]);
}

async function withLastJob(course: CourseJson): Promise<Listed> {
  const { jobs } = await call("TrainingService/ListJobs", {
    courseId: course.courseId,
    pageSize: 1,
  });
  return { ...course, lastJob: jobs?.[0] };
}

export function coursesScreen(access: Access, signal: AbortSignal): Child {
  const mayCreate = access.role === "ROLE_ADMIN";
  const list = growingList(signal, {
    name: "courses",
    step: 25,
    async read(page) {
      const { courses = [], nextPageToken } = await call("CourseService/ListCourses", page);
      return [await Promise.all(courses.map(withLastJob)), nextPageToken];
    },
    draw: (courses) => courseTable(courses, mayCreate),
    stamp: () => `${Math.floor(Date.now() / MAX_AGE_MS)}`,
  });
  return [
    heading("Courses", undefined, mayCreate && newCourseButton()),
    h("section", { class: "card" }, list),
  ];
}
