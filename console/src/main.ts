import { type Access, isLimited, permittedRoute } from "./access.ts";
import { call } from "./api.ts";
import { Context } from "./context.ts";
import { courseScreen } from "./course/screen.ts";
import { coursesScreen } from "./courses.ts";
import { exerciseScreen } from "./exercises/exercise_screen.ts";
import { exercisesScreen } from "./exercises/list.ts";
import { header } from "./header.ts";
import { labellingScreen } from "./labelling/screen.ts";
import { forgetSessions } from "./labelling/session.ts";
import { followLaunch } from "./launch.ts";
import { courseLink, parseRoute, type Route } from "./routes.ts";
import { token } from "./session.ts";
import { settingsScreen } from "./settings/screen.ts";
import { signInScreen } from "./sign_in.ts";
import { groupScreen } from "./students/group_screen.ts";
import { studentScreen } from "./students/student_screen.ts";
import { ignoreRepeats } from "./ui/actions.ts";
import { banner, clearBanner } from "./ui/banner.ts";
import { type Child, fill, h } from "./ui/dom.ts";
import { followServer, onCatchUp } from "./ui/live.ts";
import { codeOf, Region, settled } from "./ui/states.ts";
import { emptyState, linkButton } from "./ui/widgets.ts";
import { uploadScreen } from "./upload/screen.ts";

const RETRY_MS = 3000;

const top = h("header", { class: "top" });
const page = new Region();
const main = h("main", { tabindex: -1 }, page.element);
let visit = new AbortController();
let access: Access | undefined;

// What the course lacks for this view, with what to do about it.
function lackOf(context: Context, view: string): [title: string, advice: string] | undefined {
  if (view === "labelling" && !context.course.activeModelVersion) {
    return ["This course has no model yet", "It must be trained first, which needs no labels."];
  }
  if (context.tree.leaves.length > 0 || ["", "quality", "upload", "settings"].includes(view))
    return undefined;
  const advice = context.mayWrite
    ? "Upload its answers first."
    : "Its administrator must add them first.";
  return ["This course has no concepts yet", advice];
}

function screenOf(context: Context, { view, ids: [id, secondId] }: Route): Child {
  const toCourse =
    !isLimited(context.access) && linkButton("Go to the course", courseLink(context.courseId));
  const lack = lackOf(context, view);
  onCatchUp(context.signal, async () => {
    if (lackOf(context, view)?.[0] !== lack?.[0]) showRoute();
  });
  if (lack) return emptyState(...lack, toCourse);
  if (view === "" || view === "quality") return courseScreen(context, view);
  if (view === "upload" && context.mayWrite) return uploadScreen(context);
  if (view === "group") return groupScreen(context, id);
  if (view === "student" && id) return studentScreen(context, id, secondId);
  if (view === "exercises") return exercisesScreen(context);
  if (view === "exercise" && id) return exerciseScreen(context, id);
  if (view === "labelling") return labellingScreen(context, id);
  if (view === "settings") return settingsScreen(context, id);
  return emptyState("There is no such page", "Check the address.", toCourse);
}

function leaveScreen(): void {
  visit.abort();
  visit = new AbortController();
  followServer(undefined);
  clearBanner();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

async function openScreen(asked: Route | undefined, signal: AbortSignal): Promise<Child> {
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
  if (!route) {
    followServer({ read: () => call("CourseService/GetAccess", {}).then(() => undefined) });
    return coursesScreen(access, signal);
  }
  const context = new Context(route.courseId, access, signal);
  await context.read();
  signal.throwIfAborted();
  followServer(context);
  return screenOf(context, route);
}

async function showRoute(): Promise<void> {
  leaveScreen();
  const { signal } = visit;
  const asked = parseRoute(location.hash);
  const scrolled: number = history.state?.scrollY ?? 0;
  fill(top, header(asked, access, signOut));
  await page.show(() => openScreen(asked, signal));
  if (signal.aborted) return;
  focusScreen();
  if (codeOf(page.error) === "unavailable") {
    setTimeout(() => !signal.aborted && page.error && showRoute(), RETRY_MS);
  }
  await settled();
  if (!signal.aborted && scrolled > 0) scrollTo(0, scrolled);
}

function focusScreen(): void {
  (main.querySelector<HTMLElement>(".sign-in input") ?? main).focus({ preventScroll: true });
}

async function askForToken(wasRefused: boolean): Promise<void> {
  leaveScreen();
  token.forget();
  forgetSessions();
  access = undefined;
  document.title = "cogd";
  fill(top, header(undefined, access, signOut));
  await page.show(() => signInScreen(wasRefused, showRoute));
  focusScreen();
}

// The address may name a student, and the next person at this screen should not see it.
function signOut(): void {
  history.replaceState(null, "", "#/");
  askForToken(false);
}

function noteScroll(): void {
  if (!page.isLoading) history.replaceState({ scrollY }, "");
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
for (const kind of ["click", "beforeunload"]) addEventListener(kind, noteScroll, true);
history.scrollRestoration = "manual";
ignoreRepeats();
const launch = document.querySelector("main");
if (!launch || followLaunch(launch)) {
  document.body.append(top, main);
  main.prepend(banner);
  showRoute();
}
