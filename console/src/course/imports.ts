import type { Import_StateJson, ImportJson } from "proto/import_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, dateAndTime } from "../format.ts";
import { askingButton } from "../ui/actions.ts";
import type { Child } from "../ui/dom.ts";
import { growingList } from "../ui/lists.ts";
import { table } from "../ui/table.ts";
import { badge, emptyState, type Tone } from "../ui/widgets.ts";

const STATES: Record<Import_StateJson, [string, Tone]> = {
  STATE_UNSPECIFIED: ["Unknown", "plain"],
  STATE_UNFINISHED: ["Unfinished", "warn"],
  STATE_FINISHED: ["Finished", "good"],
  STATE_UNDONE: ["Undone", "plain"],
};

export function undoButton(
  courseId: string,
  { importId, source }: ImportJson,
  afterwards?: () => Promise<unknown>,
): Child {
  const text = `This deletes the answers that ${source || "it"} added, and takes back its changes to concepts, labels and exercises. Students' names stay.`;
  return askingButton(
    "Undo",
    { title: `Undo import ${importId}?`, text, verb: "Undo the import", isHardToUndo: true },
    async () => {
      await call("ImportService/UndoImport", { courseId, importId });
      await afterwards?.();
    },
    { name: `Undo import ${importId}` },
  );
}

function importTable({ courseId, mayWrite }: Context, imports: ImportJson[]): Child {
  if (imports.length === 0)
    return emptyState("No imports", "Each file that is uploaded will be listed here.");
  return table("Imports", imports, [
    { title: "Import", minor: true, cell: (entry) => entry.importId },
    { title: "Source", loose: true, cell: (entry) => entry.source },
    { title: "Started", minor: true, cell: (entry) => dateAndTime(entry.createTime) },
    { title: "Responses", numeric: true, minor: true, cell: (entry) => count(entry.acceptedCount) },
    { title: "State", cell: ({ state = "STATE_UNSPECIFIED" }) => badge(...STATES[state]) },
    mayWrite && {
      title: "Action",
      numeric: true,
      cell: (entry) => entry.state !== "STATE_UNDONE" && undoButton(courseId, entry),
    },
  ]);
}

export function importList(context: Context): Child {
  return growingList(context.signal, {
    name: "imports",
    step: 5,
    async read(page) {
      const reply = await call("ImportService/ListImports", {
        courseId: context.courseId,
        ...page,
      });
      return [reply.imports, reply.nextPageToken];
    },
    draw: (imports) => importTable(context, imports),
  });
}
