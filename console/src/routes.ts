// Every view has an address, such as #/course/maths/student/ada, so that it can be bookmarked.

export interface Route {
  courseId: string;
  view: string;
  ids: string[];
}

export function courseLink(courseId: string, ...path: string[]): string {
  return `#/${["course", courseId, ...path].map(encodeURIComponent).join("/")}`;
}

// An address that names no course stands for the list of courses.
export function parseRoute(hash: string): Route | undefined {
  try {
    const [, kind, courseId, view = "", ...ids] = hash.split("/").map(decodeURIComponent);
    return kind === "course" && courseId ? { courseId, view, ids } : undefined;
  } catch {
    return undefined;
  }
}
