import type { RoleJson } from "proto/course_pb";
import { type Access, isLimited } from "./access.ts";
import { courseLink, type Route } from "./routes.ts";
import { isLaunched, token } from "./session.ts";
import { type Child, h } from "./ui/dom.ts";
import { badge, button, tab } from "./ui/widgets.ts";

const ROLE_NAMES: Record<RoleJson, string> = {
  ROLE_UNSPECIFIED: "",
  ROLE_READ: "Read only",
  ROLE_WRITE: "Write",
  ROLE_ADMIN: "Admin",
};

function courseNavigation({ courseId, view }: Route, access: Access): Child {
  return [
    h("span", { class: "course-name", title: courseId }, courseId),
    !access.studentId &&
      h(
        "nav",
        { class: "tabs", "aria-label": "Screens" },
        !isLimited(access) && tab("Course", courseLink(courseId), view === ""),
        !isLimited(access) &&
          tab("Labelling", courseLink(courseId, "labelling"), view === "labelling"),
        tab("Students", courseLink(courseId, "group"), view === "group" || view === "student"),
      ),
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
