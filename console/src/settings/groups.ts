import type { GroupJson } from "proto/group_pb";
import { ApiError, call } from "../api.ts";
import type { Context } from "../context.ts";
import { count } from "../format.ts";
import { courseLink } from "../routes.ts";
import { readGroups } from "../students/group_screen.ts";
import { actionButton, ask, askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { type Field, linesOf } from "../ui/fields.ts";
import { growingList } from "../ui/lists.ts";
import { table } from "../ui/table.ts";
import { card, emptyState } from "../ui/widgets.ts";

const fieldsOf = (name = "", studentIds: string[] = []): Field[] => [
  { name: "name", label: "Name", value: name, required: true },
  {
    name: "ids",
    label: "Students",
    type: "lines",
    value: studentIds.join("\n"),
    hint: "One id on each line. You can paste a column of a spreadsheet.",
  },
];

export const findGroup = async (courseId: string, name: string): Promise<GroupJson | undefined> =>
  (await readGroups(courseId)).find((group) => group.groupId === name || group.name === name);

function addButton(courseId: string): Child {
  return askingButton(
    "New group",
    { title: "New group", fields: fieldsOf(), verb: "Create" },
    async ({ name = "", ids }) => {
      if (await findGroup(courseId, name))
        throw new ApiError("already_exists", "The course has such a group.");
      await call("GroupService/UpdateGroup", {
        courseId,
        groupId: name,
        name,
        addedStudentIds: linesOf(ids),
      });
    },
    { primary: true },
  );
}

// Only the differences are sent, so that students whom somebody else has added meanwhile stay.
async function edit(courseId: string, { groupId, name = groupId }: GroupJson): Promise<void> {
  const { studentIds: before = [] } = await call("GroupService/GetGroup", { courseId, groupId });
  ask({ title: "Edit the group", fields: fieldsOf(name, before), verb: "Save" }, async (values) => {
    const [shown, after] = [new Set(linesOf(before.join("\n"))), new Set(linesOf(values.ids))];
    await call("GroupService/UpdateGroup", {
      courseId,
      groupId,
      name: values.name === name ? undefined : values.name,
      addedStudentIds: [...after].filter((id) => !shown.has(id)),
      removedStudentIds: before.filter((id) => !linesOf(id).every((line) => after.has(line))),
    });
    return undefined;
  });
}

function groupTable({ courseId, mayWrite }: Context, groups: GroupJson[]): Child {
  if (groups.length === 0)
    return emptyState("No groups yet", "A group is a class, or any other set of students.");
  const buttons = (group: GroupJson): Child => {
    const { groupId, name = groupId } = group;
    const question = {
      title: `Delete ${name}?`,
      text: "Its students' answers stay.",
      verb: "Delete",
      isHardToUndo: true,
    };
    return h(
      "div",
      { class: "buttons" },
      askingButton(
        "Delete",
        question,
        () => call("GroupService/DeleteGroup", { courseId, groupId }),
        { name: `Delete ${name}` },
      ),
      actionButton("Edit", () => edit(courseId, group), { name: `Edit ${name}` }),
    );
  };
  return table("Groups", groups, [
    {
      title: "Group",
      loose: true,
      cell: ({ groupId = "", name }) =>
        h("a", { href: courseLink(courseId, "group", groupId) }, name ?? groupId),
    },
    { title: "Students", numeric: true, cell: (group) => count(group.studentCount) },
    mayWrite && { title: "Action", numeric: true, cell: buttons },
  ]);
}

export function groupsCard(context: Context): Child {
  const { courseId, signal, mayWrite } = context;
  const list = growingList(signal, {
    name: "groups",
    step: 50,
    async read(page) {
      const reply = await call("GroupService/ListGroups", { courseId, ...page });
      return [reply.groups, reply.nextPageToken];
    },
    draw: (groups) => groupTable(context, groups),
  });
  return card({ title: "Groups", controls: mayWrite && addButton(courseId) }, list);
}
