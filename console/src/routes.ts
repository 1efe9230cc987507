// Every view has an address, such as #/course/maths/student/ada?period=30, so that Back, a reload
// and a link all return to it.

export interface Route {
  courseId: string;
  view: string;
  ids: string[];
}

export type Choices = Record<string, string | undefined>;

export function courseLink(courseId: string, ...path: string[]): string {
  return `#/${["course", courseId, ...path].map(encodeURIComponent).join("/")}`;
}

// An empty value takes the choice out of the address.
export function withChoices(link: string, choices: Choices): string {
  const [path, query] = link.split("?");
  const parameters = new URLSearchParams(query);
  for (const [name, value] of Object.entries(choices)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  return parameters.size > 0 ? `${path}?${parameters}` : `${path}`;
}

// An address that names no course stands for the list of courses.
export function parseRoute(hash: string): Route | undefined {
  try {
    const [path = ""] = hash.split("?");
    const [, kind, courseId, view = "", ...ids] = path.split("/").map(decodeURIComponent);
    return kind === "course" && courseId ? { courseId, view, ids } : undefined;
  } catch {
    return undefined;
  }
}

export const chosen = (name: string): string =>
  new URLSearchParams(location.hash.split("?")[1]).get(name) ?? "";

// Notes a change of the view, without drawing the screen again. A list then starts at its first page.
export function choose(choices: Choices, link = location.hash): void {
  history.replaceState(history.state, "", withChoices(link, { page: "", from: "", ...choices }));
}
