import { type Access, isLimited, permittedRoute } from "./access.ts";
import { call } from "./api.ts";
import { type Context, openCourse } from "./context.ts";
import { courseScreen } from "./course/screen.ts";
import { coursesScreen } from "./courses.ts";
import { header } from "./header.ts";
import { labellingScreen } from "./labelling/screen.ts";
import { followLaunch } from "./launch.ts";
import { courseLink, parseRoute, type Route } from "./routes.ts";
import { token } from "./session.ts";
import { signInScreen } from "./sign_in.ts";
import { groupScreen } from "./students/group_screen.ts";
import { studentScreen } from "./students/student_screen.ts";
import { type Child, fill, h } from "./ui/dom.ts";
import { emptyState, Region } from "./ui/states.ts";
import { linkButton } from "./ui/widgets.ts";

const top = h("header", { class: "top" });
const page = new Region();
const main = h("main", { tabindex: -1 }, page.element);
let visit = new AbortController();
let access: Access | undefined;

function screenOf(context: Context, { view, ids }: Route): Child | Promise<Child> {
  if (view === "") return courseScreen(context);
  const toCourse = linkButton("Go to the course", courseLink(context.courseId));
  if (view === "labelling" && !context.course.activeModelVersion) {
    const advice = "Train it first. The first training needs no labels.";
    return emptyState("This course has no model yet", advice, toCourse);
  }
  if (context.tree.leaves.length === 0) {
    const title = "This course has no concepts yet";
    return isLimited(context.access)
      ? emptyState(title, "Its administrator must import them first.")
      : emptyState(title, "Import them first.", toCourse);
  }
  if (view === "labelling") return labellingScreen(context, ids[0]);
  if (view === "group") return groupScreen(context, ids[0]);
  if (view === "student" && ids[0]) return studentScreen(context, ids[0], ids[1]);
  return emptyState("There is no such page", "Check the address.", toCourse);
}

function leaveScreen(): void {
  visit.abort();
  visit = new AbortController();
}

async function showRoute(): Promise<void> {
  leaveScreen();
  const { signal } = visit;
  const asked = parseRoute(location.hash);
  fill(top, header(asked, access, signOut));
  await page.show(async () => {
    access ??= await call("CourseService/GetAccess", {});
    signal.throwIfAborted();
    const route = permittedRoute(access, asked);
    if (route && route !== asked) {
      history.replaceState(null, "", courseLink(route.courseId, route.view, ...route.ids));
    }
    document.title = [route?.ids[0] ?? route?.view, route?.courseId, "cogd"]
      .filter(Boolean)
      .join(" · ");
    fill(top, header(route, access, signOut));
    return route
      ? screenOf(await openCourse(route.courseId, access, signal), route)
      : coursesScreen();
  });
  if (!signal.aborted) focusScreen();
}

function focusScreen(): void {
  (main.querySelector<HTMLElement>(".sign-in input") ?? main).focus({ preventScroll: true });
}

async function askForToken(wasRefused: boolean): Promise<void> {
  leaveScreen();
  token.forget();
  access = undefined;
  fill(top, header(undefined, access, signOut));
  await page.show(() => signInScreen(wasRefused, showRoute));
  focusScreen();
}

function signOut(): void {
  askForToken(false);
}

addEventListener("unauthenticated", () => {
  // Calls that were made side by side fail side by side.
  if (main.querySelector(".sign-in")) return;
  askForToken(token.get() !== null);
});
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  showRoute();
});
const launch = document.querySelector("main");
if (!launch || followLaunch(launch)) {
  document.body.append(top, main);
  showRoute();
}
