import type { RoleJson } from "proto/course_pb";
import { type Access, isLimited } from "./access.ts";
import { courseLink, type Route } from "./routes.ts";
import { isLaunched, token } from "./session.ts";
import { type Child, h } from "./ui/dom.ts";
import { badge, button, tab } from "./ui/widgets.ts";

export const ROLE_NAMES: Record<RoleJson, string> = {
  ROLE_UNSPECIFIED: "",
  ROLE_READ: "Read only",
  ROLE_WRITE: "Write",
  ROLE_ADMIN: "Admin",
};

// Each has its title, and its views, of which the tab leads to the first.
const SCREENS: [string, string, ...string[]][] = [
  ["Course", "", "quality", "upload"],
  ["Students", "group", "student"],
  ["Exercises", "exercises", "exercise"],
  ["Labelling", "labelling"],
  ["Settings", "settings"],
];

function courseNavigation({ courseId, view }: Route, access: Access): Child {
  const tabs = SCREENS.filter(([title]) => !isLimited(access) || title === "Students").map(
    ([title, ...views]) =>
      tab(title, courseLink(courseId, ...views.slice(0, views[0] ? 1 : 0)), views.includes(view)),
  );
  return [
    h("span", { class: "course-name", title: courseId }, courseId),
    !access.studentId && h("nav", { class: "tabs", "aria-label": "Screens" }, tabs),
  ];
}

export function header(
  route: Route | undefined,
  access: Access | undefined,
  signOut: () => void,
): Child {
  return h(
    "div",
    {},
    h("a", { class: "brand", href: "#/", title: "All courses" }, "cogd"),
    route && courseNavigation(route, access ?? {}),
    access?.role &&
      !isLaunched() &&
      token.get() &&
      h("div", { class: "access" }, badge(ROLE_NAMES[access.role]), button("Sign out", signOut)),
  );
}
