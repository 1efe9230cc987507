import type { GroupJson } from "proto/group_pb";
import { isLimited } from "../access.ts";
import { call, readList } from "../api.ts";
import type { Context } from "../context.ts";
import { DAY_MS, date, plural, today } from "../format.ts";
import { readNames, sceneOf } from "../reading.ts";
import { choose, chosen, courseLink } from "../routes.ts";
import { launchNotice } from "../session.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Option } from "../ui/fields.ts";
import { choice, growingList, select } from "../ui/lists.ts";
import { Live } from "../ui/live.ts";
import { Region } from "../ui/states.ts";
import { card, emptyState, heading, linkButton, notice } from "../ui/widgets.ts";
import {
  findings,
  hasAnswers,
  needsCard,
  REVIEWS,
  reviewList,
  type Summary,
} from "./group_summary.ts";
import { rankingCard } from "./ranking.ts";

const PERIODS = ["7", "30", "90", "365"];
const LONG_PAUSE_MS = 60 * DAY_MS;

export const AS_OF: Option[] = [
  ["", "Today"],
  ["last", "The last answer"],
];
export const chosenTime = (): string | undefined => (chosen("at") === "last" ? undefined : today());

export const readGroups = async (courseId: string, studentId?: string): Promise<GroupJson[]> =>
  (
    await readList(async (page) => {
      const reply = await call("GroupService/ListGroups", { courseId, studentId, ...page });
      return [reply.groups, reply.nextPageToken];
    })
  ).items;

const answerTimes = ({ students = [] }: Summary): number[] =>
  students.flatMap(({ lastAnswerTime }) => (lastAnswerTime ? Date.parse(lastAnswerTime) : []));

// The period ends with the group's last answer, so a finished course has changes too.
function periodOf(times: number[]): { days: string; startTime: string } {
  const end = Math.min(Math.max(...times), Date.now());
  const startOf = (days: string): number => end - Number(days) * DAY_MS;
  const mostWereActive = (days: string): boolean =>
    2 * times.filter((time) => time > startOf(days)).length >= times.length;
  const days =
    PERIODS.find((each) => each === chosen("period")) ?? ["30", "90"].find(mostWereActive) ?? "365";
  return { days, startTime: new Date(startOf(days)).toISOString() };
}

async function readSummary(courseId: string, groupId: string) {
  const request = { courseId, groupId, asOfTime: chosenTime() };
  const plain = await call("GroupService/GetGroupSummary", request);
  const times = answerTimes(plain);
  const period = times.length > 0 ? periodOf(times) : undefined;
  const [summary, names] = await Promise.all([
    period
      ? call("GroupService/GetGroupSummary", { ...request, startTime: period.startTime })
      : plain,
    readNames(
      courseId,
      (plain.students ?? []).map((student) => student.studentId),
    ),
  ]);
  return { summary, names, period };
}

function emptyGroup(context: Context): Child {
  const title = "This group has no students";
  if (!context.mayWrite) return emptyState(title, "They appear here once they are enrolled.");
  return emptyState(
    title,
    "Add some.",
    linkButton("Manage groups", courseLink(context.courseId, "settings", "groups")),
  );
}

function remarkOn(summary: Summary): Child {
  if (!hasAnswers(summary)) {
    return notice(
      "warn",
      "Nobody in this group has answered. If they have, its ids differ from those in the answers.",
    );
  }
  const last = Math.max(...answerTimes(summary));
  const isLongAgo = chosenTime() && Number.isFinite(last) && Date.now() - last > LONG_PAUSE_MS;
  return (
    isLongAgo &&
    notice(
      "plain",
      `The last answer was on ${date(new Date(last).toISOString())}. Today's figures allow for any forgetting since, and the course's means do not.`,
    )
  );
}

function reviewsCard(context: Context, groupId?: string): Child {
  const { courseId, signal, stamp } = context;
  const list = growingList(signal, {
    name: "reviews",
    step: 8,
    async read(page) {
      const {
        reviews = [],
        nextPageToken,
        catchingUp,
      } = await call("FeedService/ListDueReviews", { courseId, groupId, ...page });
      const names = await readNames(
        courseId,
        reviews.map((review) => review.studentId),
      );
      const nameOf = (id?: string) => names.find(({ studentId }) => studentId === id);
      return [
        reviews.map((review) => ({ ...review, ...nameOf(review.studentId), catchingUp })),
        nextPageToken,
      ];
    },
    draw: (reviews) => reviewList(sceneOf(context, reviews), reviews),
    stamp,
  });
  return card(REVIEWS, list);
}

async function groupView(context: Context, groupId: string): Promise<Child> {
  const { courseId, signal, stamp } = context;
  // Three views need the summary, and one reading serves those that ask together.
  let reading: ReturnType<typeof readSummary> | undefined;
  const load = (): ReturnType<typeof readSummary> => {
    reading ??= readSummary(courseId, groupId).finally(() => {
      reading = undefined;
    });
    return reading;
  };
  await call("GroupService/GetGroup", { courseId, groupId });
  const remark = new Live(signal, {
    load,
    draw: ({ summary }) => (summary.students ? remarkOn(summary) : emptyGroup(context)),
    stamp,
  });
  const details: Live<Awaited<ReturnType<typeof load>>> = new Live(signal, {
    load,
    stamp,
    draw({ summary, names, period }) {
      if (!hasAnswers(summary)) return undefined;
      const scene = sceneOf(context, names, { at: chosen("at") });
      const options = PERIODS.map((days): Option => [days, `${days} days`]);
      const change = (days: string): void => {
        choose({ period: days, page: chosen("page"), from: chosen("from") });
        details.refresh();
      };
      return [
        findings(scene, summary),
        needsCard(
          scene,
          summary,
          period?.startTime,
          period && select("Change over", options, period.days, change),
        ),
      ];
    },
  });
  const readMeans = async () => (await load()).summary.concepts;
  return [
    remark.element,
    rankingCard(context, { groupId, asOfTime: chosenTime, readMeans }),
    details.element,
    reviewsCard(context, groupId),
  ];
}

function courseView(context: Context, hasGroups: boolean): Child {
  const link = h(
    "a",
    { href: courseLink(context.courseId, "settings", "groups") },
    "Put students in a group",
  );
  const hint = h(
    "div",
    {},
    context.mayWrite ? link : "Ask for a group",
    " to see where a class lags, and who needs help with what.",
  );
  return [rankingCard(context, {}), reviewsCard(context), !hasGroups && notice("plain", hint)];
}

// Without a group, it shows every student of the course.
export function groupScreen(context: Context, firstGroupId = ""): Child {
  const { courseId, signal } = context;
  let groupId = firstGroupId;
  let part = new AbortController();
  const body = new Region();
  const show = (): void => {
    part.abort();
    part = new AbortController();
    const own = context.until(part.signal);
    body.show(async () =>
      groupId ? groupView(own, groupId) : courseView(own, (await readGroups(courseId)).length > 0),
    );
  };
  // The arrow keys choose as they move, so the list must keep its place and its focus.
  const chooseGroup = (id: string): void => {
    groupId = id;
    choose({ at: chosen("at") }, courseLink(courseId, "group", id));
    title.refresh();
    show();
  };
  const title: Live<GroupJson[]> = new Live(signal, {
    load: () => readGroups(courseId),
    stamp: context.stamp,
    draw(groups) {
      const options = groups.map(
        ({ groupId = "", name, studentCount }): Option => [
          groupId,
          `${name ?? groupId} (${plural(studentCount, "student")})`,
        ],
      );
      if (!isLimited(context.access)) options.unshift(["", "All students"]);
      return heading("Students", undefined, [
        groups.length > 0 && select("Group", options, groupId, chooseGroup),
        groupId && choice("As of", "at", AS_OF, show),
      ]);
    },
  });
  show();
  const warning = launchNotice.get();
  return [title.element, warning && notice("plain", warning), body.element];
}
