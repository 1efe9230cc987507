import type { GoalJson } from "proto/selection_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { DAY_MS } from "../format.ts";
import { readExercises, readNames, sceneOf } from "../reading.ts";
import { choose, chosen, courseLink } from "../routes.ts";
import { askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Option } from "../ui/fields.ts";
import { choice } from "../ui/lists.ts";
import { Live } from "../ui/live.ts";
import { Region } from "../ui/states.ts";
import { card, emptyState, heading, linkButton } from "../ui/widgets.ts";
import { growthCard, hasCalendar, reasonsCard, withoutLongPause } from "./concept_detail.ts";
import { conceptList, type Diagnosis, firstNeed } from "./concept_list.ts";
import { AS_OF, chosenTime, readGroups } from "./group_screen.ts";
import { learnCard, reviewCard } from "./next_steps.ts";

const PICKS = 3;
const MAX_REASONS = 100;
const MAX_POINTS = 200;
const PERIODS: Option[] = [
  ["", "All"],
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "A year"],
];

interface Subject {
  courseId: string;
  studentId: string;
}

function select(subject: Subject, goal: GoalJson, conceptIds: string[] = []) {
  const constraints = { newExerciseShare: 0 };
  return call("DiagnosisService/SelectNextExercises", {
    ...subject,
    asOfTime: chosenTime(),
    goal,
    conceptIds,
    constraints,
    count: PICKS,
  });
}

// The period starts with a point of its own, which allows for what was forgotten by then.
async function readGrowth(subject: Subject, conceptId: string) {
  const read = async (endTime: string | undefined, maxPoints: number) =>
    (
      await call("DiagnosisService/GetProficiencyHistory", {
        ...subject,
        endTime,
        conceptIds: [conceptId],
        maxPoints,
      })
    ).points ?? [];
  const all = withoutLongPause(await read(chosenTime(), MAX_POINTS));
  const isTimed = hasCalendar(all);
  const start = Date.parse(all.at(-1)?.asOfTime ?? "") - Number(chosen("period")) * DAY_MS;
  const later = all.filter((point) => Date.parse(point.asOfTime ?? "") > start);
  if (!isTimed || !(Number(chosen("period")) > 0) || later.length === all.length)
    return { points: all, isTimed };
  return {
    points: [...(await read(new Date(start).toISOString(), 2)).slice(-1), ...later],
    isTimed,
  };
}

async function readDetail(subject: Subject, conceptId: string) {
  const [growth, explanation, next] = await Promise.all([
    readGrowth(subject, conceptId),
    call("DiagnosisService/ExplainProficiency", {
      ...subject,
      asOfTime: chosenTime(),
      conceptId,
      count: MAX_REASONS,
    }),
    select(subject, "GOAL_LEARN", [conceptId]),
  ]);
  const ids = [...(explanation.answers ?? []), ...(next.exercises ?? [])].map(
    (each) => each.exerciseId,
  );
  return {
    ...growth,
    explanation,
    next,
    conceptId,
    exercises: await readExercises(subject.courseId, ids),
  };
}

async function readDiagnosis(subject: Subject): Promise<Diagnosis & { unknownStudent?: boolean }> {
  const request = { ...subject, asOfTime: chosenTime() };
  const [{ student }, { concepts: mastered }] = await Promise.all([
    call("DiagnosisService/Diagnose", request),
    call("DiagnosisService/GetMasteredConcepts", request),
  ]);
  return { ...student, mastered };
}

async function readReview(subject: Subject) {
  const [{ concepts: mastered = [] }, review] = await Promise.all([
    call("DiagnosisService/GetMasteredConcepts", { ...subject, asOfTime: chosenTime() }),
    select(subject, "GOAL_REVIEW"),
  ]);
  const ids = (review.exercises ?? []).map((each) => each.exerciseId);
  return { mastered, review, exercises: await readExercises(subject.courseId, ids) };
}

function noAnswers({ courseId, access }: Context): Child {
  if (access.studentId)
    return emptyState("You have no answers here yet", "Come back after your first exercises.");
  return emptyState(
    "This student has no answers",
    "Find a student by a part of the id or the name.",
    linkButton("Find a student", courseLink(courseId, "group")),
  );
}

async function diagnosisView(
  context: Context,
  subject: Subject,
  wanted: { conceptId?: string },
): Promise<Child> {
  const { signal, stamp, access } = context;
  const first = await readDiagnosis(subject);
  if (first.unknownStudent) return noAnswers(context);
  let chosenId = wanted.conceptId ?? firstNeed(sceneOf(context), first.concepts ?? []);
  const detail: Live<Awaited<ReturnType<typeof readDetail>>> = new Live(signal, {
    load: () => readDetail(subject, chosenId),
    stamp,
    draw({ explanation, points, isTimed, next, conceptId, exercises }) {
      const scene = sceneOf(context);
      return [
        growthCard(
          scene,
          explanation,
          points,
          isTimed && choice("Period", "period", PERIODS, detail.refresh),
        ),
        learnCard(scene, conceptId, next, exercises),
        reasonsCard(scene, explanation, exercises),
      ];
    },
  });
  const chooseConcept = (conceptId: string): void => {
    chosenId = wanted.conceptId = conceptId;
    choose(
      { at: chosen("at"), period: chosen("period") },
      courseLink(subject.courseId, "student", subject.studentId, conceptId),
    );
    detail.refresh();
  };
  let isScrolled = false;
  const list = new Live(signal, {
    load: () => (isScrolled ? readDiagnosis(subject) : first),
    stamp,
    draw(diagnosis) {
      const element = conceptList(sceneOf(context), diagnosis, { chosenId, choose: chooseConcept });
      if (!isScrolled) requestAnimationFrame(() => scrollToChosen(element));
      isScrolled = true;
      return element;
    },
  });
  const review = new Live(signal, {
    load: () => readReview(subject),
    draw: ({ mastered, review, exercises }) =>
      reviewCard(sceneOf(context), mastered, review, exercises),
    stamp,
  });
  const concepts = access.studentId
    ? {
        title: "What you know",
        subtitle:
          "The score that you can expect on a typical exercise. Choose a concept to see what to do next.",
      }
    : {
        title: "Concepts",
        subtitle:
          "The expected score on a typical exercise. Choose one to see its evidence and the next step.",
      };
  return h(
    "div",
    { class: "student" },
    h("div", { class: "stack" }, card(concepts, list.element), review.element),
    detail.element,
  );
}

function scrollToChosen(list: HTMLElement): void {
  list.scrollTop =
    (list.querySelector<HTMLElement>("label:has(:checked)")?.offsetTop ?? 0) -
    list.clientHeight / 2;
}

function nameButton(subject: Subject, name: string | undefined): Child {
  const fields = [
    {
      name: "displayName",
      label: "Name",
      value: name,
      hint: "Without one, the student is shown by their id.",
    },
  ];
  return askingButton(
    "Name",
    { title: "The student's name", fields, verb: "Save" },
    ({ displayName }) =>
      call("StudentService/UpdateStudentNames", {
        courseId: subject.courseId,
        names: [{ studentId: subject.studentId, displayName }],
      }),
  );
}

function eraseButton(subject: Subject): Child {
  const text =
    "This deletes the student's answers, name, snapshots and places in groups. It cannot be undone.";
  return askingButton(
    "Erase",
    { title: `Erase ${subject.studentId}?`, text, verb: "Erase the student", isHardToUndo: true },
    async () => {
      await call("ResponseService/EraseStudent", subject);
      location.replace(courseLink(subject.courseId, "group"));
    },
  );
}

export function studentScreen(context: Context, studentId: string, conceptId?: string): Child {
  const { courseId, signal, stamp, access, mayWrite, isAdmin } = context;
  const subject = { courseId, studentId };
  const wanted = { conceptId };
  const body = new Region();
  let part = new AbortController();
  const show = (): void => {
    part.abort();
    part = new AbortController();
    const own = context.until(part.signal);
    body.refresh(() => diagnosisView(own, subject, wanted));
  };
  const title = new Live(signal, {
    load: () => Promise.all([readNames(courseId, [studentId]), readGroups(courseId, studentId)]),
    stamp,
    draw([[named], groups]) {
      const name = named?.displayName;
      if (access.studentId) return heading("Your progress", name ?? studentId);
      const links = groups.map(({ groupId = "", name }) =>
        h("a", { href: courseLink(courseId, "group", groupId) }, name ?? groupId),
      );
      return heading(
        name ?? studentId,
        h("span", { class: "inline links" }, name && h("span", {}, studentId), links),
        [
          choice("As of", "at", AS_OF, show),
          mayWrite && nameButton(subject, name),
          isAdmin && eraseButton(subject),
        ],
      );
    },
  });
  show();
  return [title.element, body.element];
}
