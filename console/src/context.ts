import type { CourseJson, RoleJson } from "proto/course_pb";
import { call } from "./api.ts";
import { ConceptTree } from "./concept_tree.ts";

// What every screen of a course starts from.
export interface Context {
  courseId: string;
  course: CourseJson;
  tree: ConceptTree;
  mayWrite: boolean;
  isAdmin: boolean;
  // Aborted when the user leaves the screen.
  signal: AbortSignal;
}

export async function openCourse(
  courseId: string,
  role: RoleJson,
  signal: AbortSignal,
): Promise<Context> {
  const [{ course = {} }, { concepts = [] }] = await Promise.all([
    call("CourseService/GetCourse", { courseId }),
    call("CourseService/GetConceptTree", { courseId }),
  ]);
  const isAdmin = role === "ROLE_ADMIN";
  const mayWrite = isAdmin || role === "ROLE_WRITE";
  return { courseId, course, tree: new ConceptTree(concepts), mayWrite, isAdmin, signal };
}
