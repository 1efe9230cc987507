// What several screens read from the server for their views.
import type { ExerciseJson } from "proto/exercise_pb";
import type { StudentNameJson } from "proto/student_pb";
import { isLimited } from "./access.ts";
import { call } from "./api.ts";
import type { Context } from "./context.ts";
import { toNumber } from "./format.ts";
import { type Choices, courseLink, withChoices } from "./routes.ts";
import { namesOf, type Scene } from "./scene.ts";

const MAX_IDS = 1000;

const distinct = (ids: (string | undefined)[]): string[] =>
  [...new Set(ids)].filter((id) => id !== undefined);

export async function readExercises(
  courseId: string,
  ids: (string | undefined)[],
): Promise<ExerciseJson[]> {
  const exerciseIds = distinct(ids);
  if (exerciseIds.length === 0) return [];
  const request = { courseId, exerciseIds, recordView: "RECORD_VIEW_BASIC" } as const;
  return (await call("ExerciseService/BatchGetExercises", request)).exercises ?? [];
}

export async function readNames(
  courseId: string,
  ids: (string | undefined)[],
): Promise<StudentNameJson[]> {
  const names: StudentNameJson[] = [];
  for (const unread = distinct(ids); unread.length > 0; ) {
    const studentIds = unread.splice(0, MAX_IDS);
    names.push(
      ...((await call("StudentService/BatchGetStudentNames", { courseId, studentIds })).names ??
        []),
    );
  }
  return names;
}

// A link to a student carries the `choices`, so that the next page shows the same figures.
export function sceneOf(
  context: Context,
  names: StudentNameJson[] = [],
  choices: Choices = {},
): Scene {
  const { courseId, tree, course, access } = context;
  return {
    tree,
    threshold: toNumber(course.settings?.masteryThreshold),
    names: namesOf(names),
    isOwn: Boolean(access.studentId),
    studentLink: (studentId, conceptId) =>
      withChoices(
        courseLink(courseId, "student", studentId, ...(conceptId ? [conceptId] : [])),
        choices,
      ),
    exerciseLink: isLimited(access) ? undefined : (id) => courseLink(courseId, "exercise", id),
  };
}
