import type { RoleJson } from "proto/course_pb";
import type { TokenJson } from "proto/token_pb";
import { ApiError, call } from "../api.ts";
import type { Context } from "../context.ts";
import { date } from "../format.ts";
import { ROLE_NAMES } from "../header.ts";
import { readGroups } from "../students/group_screen.ts";
import { actionButton, ask, askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Field, Option, Values } from "../ui/fields.ts";
import { growingList } from "../ui/lists.ts";
import { table } from "../ui/table.ts";
import { badge, card, command, emptyState, muted } from "../ui/widgets.ts";

const GROUP = "group:";

async function create(
  courseId: string,
  { name, grant = "", studentId, expiry }: Values,
): Promise<Child> {
  if ((grant === "student") !== Boolean(studentId)) {
    throw new ApiError(
      "invalid_argument",
      "Give a student's id for a student's token, and for no other.",
    );
  }
  const { secret = "" } = await call("TokenService/CreateToken", {
    name,
    role: grant.startsWith("ROLE_") ? (grant as RoleJson) : "ROLE_READ",
    courseIds: [courseId],
    groups: grant.startsWith(GROUP) ? { groupIds: [grant.slice(GROUP.length)] } : undefined,
    studentId: studentId || undefined,
    expireTime: expiry ? new Date(`${expiry}T23:59:59`).toISOString() : undefined,
  });
  return [h("p", {}, "Copy the token now. It cannot be shown again."), command(secret)];
}

async function askForNew(courseId: string): Promise<void> {
  const groups = (await readGroups(courseId)).map(
    ({ groupId, name }): Option => [GROUP + groupId, `Read only the group ${name ?? groupId}`],
  );
  const grants: Option[] = [
    ["ROLE_READ", "Read the whole course"],
    ["ROLE_WRITE", "Also upload, label and train"],
    ["ROLE_ADMIN", "Also change settings, erase and make tokens"],
    ...groups,
    ["student", "Read only one student's page"],
  ];
  const fields: Field[] = [
    { name: "name", label: "Whom it is for", required: true },
    { name: "grant", label: "It may", options: grants },
    { name: "studentId", label: "The student's id", hint: "Only for a student's token." },
    {
      name: "expiry",
      label: "Last day",
      type: "date",
      hint: "Without one, it lasts until it is revoked.",
    },
  ];
  ask({ title: "New token", fields, verb: "Create" }, (values) => create(courseId, values));
}

function reach({ allCourses, courseIds = [], groupIds, studentId }: TokenJson): string {
  const courses = allCourses ? "All courses" : courseIds.join(", ");
  return [courses, groupIds && `group ${groupIds.join(", ")}`, studentId && `student ${studentId}`]
    .filter(Boolean)
    .join(": ");
}

function state({ tokenId, name, revokeTime, expireTime }: TokenJson): Child {
  if (revokeTime) return badge("Revoked");
  if (Date.parse(expireTime ?? "") < Date.now()) return badge("Expired");
  const question = {
    title: `Revoke token ${tokenId}?`,
    text: `${name || "Its holder"} is signed out, for good.`,
    verb: "Revoke",
    isHardToUndo: true,
  };
  return askingButton("Revoke", question, () => call("TokenService/RevokeToken", { tokenId }), {
    name: `Revoke token ${tokenId}`,
  });
}

function tokenTable(tokens: TokenJson[]): Child {
  if (tokens.length === 0)
    return emptyState(
      "No tokens",
      "They count only on a server that is started with --require-tokens.",
    );
  return table("Tokens", tokens, [
    {
      title: "Token",
      loose: true,
      cell: (token) => [`${token.tokenId}. ${token.name ?? ""}`, muted(reach(token))],
    },
    { title: "Role", cell: ({ role = "ROLE_UNSPECIFIED" }) => ROLE_NAMES[role] },
    { title: "Expires", minor: true, cell: (token) => date(token.expireTime) },
    { title: "Action", numeric: true, cell: state },
  ]);
}

export function tokensCard({ courseId, signal }: Context): Child {
  const list = growingList(signal, {
    name: "tokens",
    step: 50,
    async read(page) {
      const reply = await call("TokenService/ListTokens", page);
      return [reply.tokens, reply.nextPageToken];
    },
    draw: tokenTable,
  });
  const controls = actionButton("New token", () => askForNew(courseId), { primary: true });
  return card(
    { title: "Tokens", subtitle: "A token signs a person or a program in.", controls },
    list,
  );
}
