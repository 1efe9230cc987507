import type { Import_StateJson, ImportJson } from "proto/import_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { count, dateAndTime } from "../format.ts";
import type { Child } from "../ui/dom.ts";
import { paged } from "../ui/paged.ts";
import { emptyState } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { badge, type Tone } from "../ui/widgets.ts";

const STATES: Record<Import_StateJson, [string, Tone]> = {
  STATE_UNSPECIFIED: ["Unknown", "plain"],
  STATE_UNFINISHED: ["Unfinished", "warn"],
  STATE_FINISHED: ["Finished", "good"],
  STATE_UNDONE: ["Undone", "plain"],
};

function importTable(imports: ImportJson[]): Child {
  if (imports.length === 0) {
    return emptyState("No imports", "Files that you send with cogd import will be listed here.");
  }
  return table("Imports", imports, [
    { title: "Import", minor: true, cell: (entry) => entry.importId },
    { title: "Source", cell: (entry) => entry.source },
    { title: "Started", minor: true, cell: (entry) => dateAndTime(entry.createTime) },
    { title: "Responses", numeric: true, cell: (entry) => count(entry.acceptedCount) },
    { title: "State", cell: ({ state = "STATE_UNSPECIFIED" }) => badge(...STATES[state]) },
  ]);
}

export async function importList({ courseId }: Context): Promise<Child> {
  const list = await paged(async (pageToken) => {
    const reply = await call("ImportService/ListImports", { courseId, pageToken, pageSize: 5 });
    return [reply.imports, reply.nextPageToken];
  }, importTable);
  return list.element;
}
