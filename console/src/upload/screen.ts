// From a spreadsheet to a diagnosis. The server reads the file, and this shows what it made of it.
import type { ImportFileResponseJson } from "proto/import_pb";
import type { FileJson } from "proto/upload_pb";
import { ApiError, call } from "../api.ts";
import type { Context } from "../context.ts";
import { plural } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import { actionButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import type { Option } from "../ui/fields.ts";
import { select } from "../ui/lists.ts";
import { catchUp } from "../ui/live.ts";
import { Region } from "../ui/states.ts";
import { card, heading, muted, notice, row, rows } from "../ui/widgets.ts";
import { LayoutEditor } from "./layout.ts";
import { Additions, type Stored, store, storedCard, warningsOf } from "./storing.ts";

const MAX_MEGABYTES = 10;
const SHOWN_FAULTS = 5;
const ENCODINGS: Option[] = [
  ["", "UTF-8"],
  ["windows-1252", "Western European"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["gb18030", "Chinese"],
  ["shift_jis", "Japanese"],
  ["utf-16le", "UTF-16"],
];

async function contentOf(file: File): Promise<string> {
  if (file.size > MAX_MEGABYTES * 2 ** 20) {
    throw new ApiError(
      "invalid_argument",
      `${file.name} is larger than ${MAX_MEGABYTES} MB. Split it, or have it imported from the command line.`,
    );
  }
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: () => reject(reader.error) }).readAsDataURL(
      file,
    );
  });
  return `${reader.result}`.split("base64,")[1] ?? "";
}

function account(reply: ImportFileResponseJson, guessedCount: number): Child {
  const { notes = [], faults, rejectedCount, itemCount, acceptedCount } = reply;
  const guessed = `For ${plural(guessedCount, "exercise")}, the full marks are taken to be the highest mark in the file. Check the marked ones above.`;
  return [
    h(
      "ul",
      { class: "account" },
      notes.map((note) => h("li", {}, inPlainWords(note))),
      !acceptedCount && itemCount && h("li", {}, `It has ${plural(itemCount, "item")}.`),
    ),
    guessedCount > 0 && notice("warn", guessed),
    warningsOf(reply),
    faults &&
      notice(
        "warn",
        h(
          "div",
          {},
          h("strong", {}, `${plural(rejectedCount, "answer")} cannot be read`),
          rows(
            faults.map((fault) => row(inPlainWords(fault))),
            SHOWN_FAULTS,
          ),
        ),
      ),
  ];
}

async function layoutSteps(
  context: Context,
  file: FileJson,
  onStored: (stored: Stored) => void,
): Promise<{ sheets: string[]; view: Child }> {
  const { courseId } = context;
  const preview = await call("ImportService/PreviewFile", { courseId, file });
  const [firstSheet, secondSheet] = preview.sheets ?? [];
  if (secondSheet) file.sheet ??= firstSheet;
  const additions = new Additions();
  const trial = new Region();
  const tryLayout = async (): Promise<Child> => {
    const request = { courseId, file, ...editor.request() };
    const reply = await call("ImportService/ImportFile", { ...request, dryRun: true }).catch(
      (error: Error) => {
        if (/--(?!column|ignore-column)/.test(error.message)) editor.showOptions();
        throw error;
      },
    );
    const skipBadRows = Boolean(reply.rejectedCount);
    const confirm = async (): Promise<void> => {
      const stored = await store(
        context,
        { ...request, ...editor.request(), skipBadRows },
        editor.hasAnswers ? additions : undefined,
      ).catch((error: unknown) => {
        editor.showOptions();
        throw error;
      });
      await catchUp();
      onStored(stored);
    };
    return [
      account(reply, editor.guessedCount),
      editor.hasAnswers && (await additions.view(context, file.name ?? "", reply)),
      h(
        "p",
        {},
        actionButton(skipBadRows ? "Import the rest" : "Import", confirm, { primary: true }),
      ),
    ];
  };
  const editor: LayoutEditor = new LayoutEditor(preview, () => trial.refresh(tryLayout));
  trial.show(tryLayout);
  const view = [
    card({ title: "2. Check the columns" }, editor.element),
    card({ title: "3. Check what was read, and import it" }, trial.element),
  ];
  return { sheets: preview.sheets ?? [], view };
}

function steps(context: Context, onStored: (stored: Stored) => void): Child {
  const later = new Region();
  const reading = h("div", { class: "controls" });
  const read = (chosen: File, wishes: FileJson = {}): void => {
    const change = (name: "sheet" | "encoding") => (value: string) =>
      read(chosen, { ...wishes, [name]: value });
    const isWorkbook = /\.xlsx$/i.test(chosen.name);
    reading.replaceChildren(
      isWorkbook ? "" : select("Encoding", ENCODINGS, wishes.encoding ?? "", change("encoding")),
    );
    later.show(async (isLatest) => {
      const file = { ...wishes, name: chosen.name, content: await contentOf(chosen) };
      const { sheets, view } = await layoutSteps(context, file, onStored);
      const options = sheets.map((name): Option => [name, name]);
      if (isLatest() && sheets.length > 1)
        reading.replaceChildren(select("Sheet", options, file.sheet ?? "", change("sheet")));
      return view;
    });
  };
  const onchange = (): void => {
    const chosen = input.files?.[0];
    if (chosen) read(chosen);
  };
  // Otherwise a corrected file with the same name would not count as a change.
  const onclick = (): void => {
    input.value = "";
  };
  const input = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx",
    "aria-label": "File",
    onchange,
    onclick,
  });
  const advice = `A gradebook with a row for each student and a column for each question, a list of answers, or an export of Moodle, Canvas, Open edX or Google Forms. Labels, concepts and exercises' texts can be uploaded too. It may be CSV or .xlsx, of up to ${MAX_MEGABYTES} MB.`;
  return [card({ title: "1. Choose a file" }, muted(advice), input, reading), later.element];
}

export function uploadScreen(context: Context): Child {
  const body = new Region();
  const start = (): void => {
    body.show(() =>
      steps(context, (stored) => body.show(() => storedCard(context, stored, start))),
    );
  };
  start();
  return [
    heading("Upload", "Nothing is stored until you choose Import, and an import can be undone."),
    body.element,
  ];
}
