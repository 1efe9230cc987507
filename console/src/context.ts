import type { CourseJson } from "proto/course_pb";
import type { Access } from "./access.ts";
import { call } from "./api.ts";
import { ConceptTree } from "./concept_tree.ts";

// What every screen of a course starts from.
export interface Context {
  courseId: string;
  course: CourseJson;
  tree: ConceptTree;
  access: Access;
  mayWrite: boolean;
  isAdmin: boolean;
  // Aborted when the user leaves the screen.
  signal: AbortSignal;
}

export async function openCourse(
  courseId: string,
  access: Access,
  signal: AbortSignal,
): Promise<Context> {
  const [{ course = {} }, { concepts = [] }] = await Promise.all([
    call("CourseService/GetCourse", { courseId }),
    call("CourseService/GetConceptTree", { courseId }),
  ]);
  const isAdmin = access.role === "ROLE_ADMIN";
  const mayWrite = isAdmin || access.role === "ROLE_WRITE";
  return { courseId, course, tree: new ConceptTree(concepts), access, mayWrite, isAdmin, signal };
}
