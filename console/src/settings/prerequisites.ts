import type {
  PrerequisiteCheck_VerdictJson,
  PrerequisiteCheckJson,
  PrerequisiteJson,
} from "proto/prerequisite_pb";
import { call, readList } from "../api.ts";
import type { Context } from "../context.ts";
import { actionButton, askingButton } from "../ui/actions.ts";
import type { Child } from "../ui/dom.ts";
import type { Field } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import { table } from "../ui/table.ts";
import { badge, card, emptyState, type Tone } from "../ui/widgets.ts";

const VERDICTS: Record<PrerequisiteCheck_VerdictJson, [string, Tone]> = {
  VERDICT_UNSPECIFIED: ["", "plain"],
  VERDICT_UNKNOWN: ["Cannot tell yet", "plain"],
  VERDICT_SUPPORTED: ["Agree", "good"],
  VERDICT_UNRELATED: ["Show no link", "warn"],
  VERDICT_REVERSED: ["Show the reverse", "warn"],
};

async function readChecks(courseId: string): Promise<PrerequisiteCheckJson[]> {
  const { items } = await readList(async (page) => {
    const reply = await call("CourseService/ListPrerequisites", { courseId, ...page });
    return [reply.checks, reply.nextPageToken];
  });
  return items;
}

// The server replaces all of them, so a change is made to those that it has now.
async function change(
  courseId: string,
  { conceptId, prerequisiteId }: PrerequisiteJson,
  isWanted: boolean,
): Promise<unknown> {
  const prerequisites = (await readChecks(courseId))
    .map(({ prerequisite = {} }) => prerequisite)
    .filter((each) => each.conceptId !== conceptId || each.prerequisiteId !== prerequisiteId);
  if (isWanted) prerequisites.push({ conceptId, prerequisiteId });
  return call("CourseService/UpdatePrerequisites", { courseId, prerequisites });
}

function view({ courseId, tree, mayWrite }: Context, checks: PrerequisiteCheckJson[]): Child {
  const fields: Field[] = [
    { name: "conceptId", label: "Concept", options: tree.options() },
    { name: "prerequisiteId", label: "Needs", options: tree.options() },
  ];
  const add = askingButton(
    "Add a prerequisite",
    { title: "Add a prerequisite", fields, verb: "Add" },
    (values) => change(courseId, values, true),
    { primary: true },
  );
  const remove = ({ prerequisite = {} }: PrerequisiteCheckJson): Child =>
    actionButton("Remove", () => change(courseId, prerequisite, false), {
      name: `Remove that ${tree.get(prerequisite.conceptId).name} needs ${tree.get(prerequisite.prerequisiteId).name}`,
    });
  return card(
    {
      title: "Prerequisites",
      subtitle: "A student is sent to what a concept needs before the concept itself.",
      controls: mayWrite && tree.concepts.length > 1 && add,
    },
    checks.length === 0
      ? emptyState("No prerequisites", "Every concept can be learned at any time.")
      : table("Prerequisites", checks, [
          {
            title: "Concept",
            loose: true,
            cell: ({ prerequisite }) => tree.get(prerequisite?.conceptId).name,
          },
          {
            title: "Needs",
            loose: true,
            cell: ({ prerequisite }) => tree.get(prerequisite?.prerequisiteId).name,
          },
          {
            title: "The answers",
            minor: true,
            cell: ({ verdict = "VERDICT_UNKNOWN" }) => badge(...VERDICTS[verdict]),
          },
          mayWrite && { title: "Action", numeric: true, cell: remove },
        ]),
  );
}

export function prerequisitesCard(context: Context): Child {
  const { courseId, signal, stamp } = context;
  return new Live(signal, {
    load: () => readChecks(courseId),
    draw: (checks) => view(context, checks),
    stamp,
  }).element;
}
