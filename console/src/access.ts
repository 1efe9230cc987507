import type { GetAccessResponseJson } from "proto/course_pb";
import type { Route } from "./routes.ts";

export type Access = GetAccessResponseJson;

export const isLimited = (access: Access): boolean => Boolean(access.studentId ?? access.groupIds);

// A limited token gets its own first page in place of those that it cannot open.
export function permittedRoute(access: Access, route: Route | undefined): Route | undefined {
  const { courseIds: [courseId = ""] = [], groupIds: [groupId] = [], studentId } = access;
  const isOwnCourse = route?.courseId === courseId;
  if (studentId) {
    const isOwn = isOwnCourse && route.view === "student" && route.ids[0] === studentId;
    return isOwn ? route : { courseId, view: "student", ids: [studentId] };
  }
  if (!groupId) return route;
  const isOpen = isOwnCourse && route.ids[0] && ["group", "student"].includes(route.view);
  return isOpen ? route : { courseId, view: "group", ids: [groupId] };
}
