import { isLimited } from "../access.ts";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { plural, shellWord } from "../format.ts";
import { courseLink } from "../routes.ts";
import { launchNotice } from "../session.ts";
import { type Child, h } from "../ui/dom.ts";
import { allPages } from "../ui/paged.ts";
import { command, emptyState, notice, Region } from "../ui/states.ts";
import { heading, select } from "../ui/widgets.ts";
import { lagsCard, needsCard, smallGroupsCard } from "./group_summary.ts";
import { heatMapCard } from "./heat_map_card.ts";

function studentFinder(courseId: string): Child {
  const input = h("input", { type: "search", required: true, placeholder: "Id, then Enter" });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    location.assign(courseLink(courseId, "student", input.value));
  };
  return h("form", { onsubmit }, h("label", { class: "field" }, h("span", {}, "Student"), input));
}

const importGroups = (courseId: string): Child =>
  command(`cogd groups import --course ${shellWord(courseId)} --groups groups.csv`);

async function groupView(context: Context, groupId: string): Promise<Child> {
  const { courseId } = context;
  const summary = await call("GroupService/GetGroupSummary", { courseId, groupId });
  if (!summary.students) {
    const title = "This group has no students";
    return isLimited(context.access)
      ? emptyState(title, "They appear here once they are enrolled.")
      : emptyState(title, "Add some, then reload this page.", importGroups(courseId));
  }
  return [
    await heatMapCard(context, summary),
    h(
      "div",
      { class: "pair" },
      await lagsCard(context, summary),
      await smallGroupsCard(context, summary),
    ),
    needsCard(context, summary),
  ];
}

// Without a group, it shows every student of the course.
export async function groupScreen(context: Context, firstGroupId = ""): Promise<Child> {
  const { courseId } = context;
  const groups = await allPages(async (pageToken) => {
    const reply = await call("GroupService/ListGroups", { courseId, pageToken, pageSize: 1000 });
    return [reply.groups, reply.nextPageToken];
  });
  const view = (groupId: string) => () =>
    groupId ? groupView(context, groupId) : heatMapCard(context);
  const region = new Region(view(firstGroupId));
  // The arrow keys choose as they move, so the list must keep its place and its focus.
  const choose = (groupId: string): void => {
    history.replaceState(null, "", courseLink(courseId, "group", groupId));
    region.show(view(groupId));
  };
  const options = groups.map(({ groupId = "", name, studentCount }): [string, string] => [
    groupId,
    `${name ?? groupId} (${plural(studentCount, "student")})`,
  ]);
  if (!isLimited(context.access)) options.unshift(["", "All students"]);
  const warning = launchNotice.get();
  const hint = "Put students in groups to see where a class lags, and who needs help with what.";
  return [
    heading("Students", undefined, [
      groups.length > 0 && select("Group", options, firstGroupId, choose),
      studentFinder(courseId),
    ]),
    warning && notice("plain", warning),
    region.element,
    groups.length === 0 &&
      !isLimited(context.access) &&
      notice("plain", h("div", {}, hint, importGroups(courseId))),
  ];
}
