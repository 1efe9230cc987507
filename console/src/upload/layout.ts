// The controls that say how to read a file, and the layout that they stand for.
import type { OverlapJson } from "proto/import_pb";
import type {
  ColumnPreviewJson,
  ColumnUseJson,
  FileLayoutJson,
  PreviewFileResponseJson,
} from "proto/upload_pb";
import { ApiError } from "../api.ts";
import { plural } from "../format.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { type Field, field, linesOf, type Option, optionsOf, valuesOf } from "../ui/fields.ts";
import { select } from "../ui/lists.ts";
import { table } from "../ui/table.ts";
import { muted } from "../ui/widgets.ts";
import { EXERCISE, guessKind, guessUses, KINDS, type Kind, LEFT_OUT, type Use } from "./guess.ts";

const PLATFORM = "platform";

const OPTIONS: Field[] = [
  {
    name: "exercisePrefix",
    label: "Name of the quiz",
    hint: "It goes before each exercise's id, so that Q1 of two quizzes are two exercises.",
  },
  {
    name: "maxScore",
    label: "Full marks",
    type: "number",
    min: 0,
    hint: "Wherever nothing else gives them. Default: 1.",
  },
  {
    name: "scoreWords",
    label: "Words for scores",
    hint: "As in: right=1, partly=0.5, wrong=0, absent=",
  },
  { name: "ignoredRows", label: "Rows to leave out", hint: "Their ids, with commas between them." },
  { name: "keyRow", label: "Row of right answers", hint: "Its id, for a sheet of chosen letters." },
  {
    name: "dateOrder",
    label: "Dates",
    options: [
      ["", "Only clear ones"],
      ["dmy", "Day first"],
      ["mdy", "Month first"],
    ],
  },
  { name: "timeZone", label: "Time zone", value: Intl.DateTimeFormat().resolvedOptions().timeZone },
  {
    name: "overlap",
    label: "Answers that equal earlier ones",
    options: [
      ["", "Ask me"],
      ["OVERLAP_COPIES", "Are copies"],
      ["OVERLAP_ATTEMPTS", "Are further attempts"],
    ],
  },
  { name: "sameExercises", label: "Question numbers mean the same as before", type: "checkbox" },
  { name: "literalIds", label: "Take ids as they are written", type: "checkbox" },
];

function scoreWord(entry: string): { word: string; share?: number } {
  const [, word, share] = entry.match(/^(.+)=\s*([\d.]*)$/) ?? [];
  if (!word || Number.isNaN(Number(share)))
    throw new ApiError(
      "invalid_argument",
      `Write "${entry}" under “Words for scores” as in right=1.`,
    );
  return { word: word.trim(), share: share ? Number(share) : undefined };
}

function columnUse({ heading }: ColumnPreviewJson, { role, fullMarks }: Use): ColumnUseJson[] {
  if (!heading || !role) return [];
  if (role === LEFT_OUT) return [{ heading, ignored: true }];
  return [
    role === EXERCISE
      ? { heading, maxScore: fullMarks ? Number(fullMarks) : undefined }
      : { heading, column: role },
  ];
}

export class LayoutEditor {
  readonly element: HTMLElement;
  readonly #preview: PreviewFileResponseJson;
  readonly #columns = h("div", { class: "stack" });
  readonly #options = h(
    "form",
    { class: "entries", onsubmit: (event: Event) => event.preventDefault() },
    OPTIONS.map(field),
  );
  #kind: Kind | typeof PLATFORM = PLATFORM;
  #uses: Use[] = [];

  constructor(preview: PreviewFileResponseJson, onchange: () => void) {
    this.#preview = preview;
    this.#chooseKind(preview.platform ? PLATFORM : guessKind(preview));
    const kinds = Object.entries(KINDS)
      .map(([kind, { label }]): Option => [kind, label])
      .sort(([, one], [, other]) => one.localeCompare(other));
    if (preview.platform) kinds.unshift([PLATFORM, `Answers: an export of ${preview.platform}`]);
    this.element = h(
      "div",
      { class: "stack", onchange },
      select("This file holds", kinds, this.#kind, (kind) => this.#chooseKind(kind as Kind)),
      this.#columns,
      h("details", { class: "more-options" }, h("summary", {}, "More options"), this.#options),
    );
  }

  get hasAnswers(): boolean {
    return this.#kind === PLATFORM || this.#kind.endsWith("RESPONSES");
  }

  // The exercises whose full marks nobody has confirmed.
  get guessedCount(): number {
    return this.#uses.filter(({ role, isGuessed }) => role === EXERCISE && isGuessed).length;
  }

  showOptions(): void {
    this.element.querySelector(".more-options")?.setAttribute("open", "");
  }

  request(): { layout: FileLayoutJson; overlap: OverlapJson | undefined } {
    const values = valuesOf(this.#options);
    const { columns = [], platform } = this.#preview;
    const layout: FileLayoutJson = {
      ...(this.#kind === PLATFORM ? { kind: "KIND_RESPONSES", platform } : { kind: this.#kind }),
      columns: this.#uses.flatMap((use, place) => columnUse(columns[place] ?? {}, use)),
      exercisePrefix: values.exercisePrefix && `${values.exercisePrefix.replace(/\/$/, "")}/`,
      maxScore: values.maxScore ? Number(values.maxScore) : undefined,
      scoreWords: linesOf(values.scoreWords, /,/).map(scoreWord),
      ignoredRows: linesOf(values.ignoredRows, /,/),
      keyRow: values.keyRow,
      dateOrder: values.dateOrder,
      timeZone: values.timeZone,
      sameExercises: Boolean(values.sameExercises),
      literalIds: Boolean(values.literalIds),
    };
    return { layout, overlap: (values.overlap || undefined) as OverlapJson | undefined };
  }

  #chooseKind(kind: Kind | typeof PLATFORM): void {
    this.#kind = kind;
    this.#uses = kind === PLATFORM ? [] : guessUses(kind, this.#preview);
    fill(
      this.#columns,
      kind === PLATFORM ? muted("cogd knows this export's columns.") : this.#columnTable(kind),
    );
  }

  #columnTable(kind: Kind): Child {
    const isSheet = kind === "KIND_WIDE_RESPONSES";
    const roles: Option[] = [
      isSheet ? [EXERCISE, "Marks for an exercise"] : ["", "What its heading says"],
      ...KINDS[kind].roles.map(([column, label]): Option => [column, label]),
      [LEFT_OUT, "Nothing: leave it out"],
    ];
    const controls = this.#uses.map((use, place) => {
      const { heading, cells = [] } = this.#preview.columns?.[place] ?? {};
      const name = heading || `Column ${place + 1}`;
      const onmarks = (): void => {
        Object.assign(use, { fullMarks: marks.value, isGuessed: false });
        marks.classList.remove("guessed");
      };
      const onrole = (): void => {
        use.role = role.value;
        marks.hidden = use.role !== EXERCISE;
      };
      const marks = h("input", {
        type: "number",
        min: 0,
        step: "any",
        value: use.fullMarks,
        class: use.isGuessed && "guessed",
        hidden: use.role !== EXERCISE,
        "aria-label": `Full marks of ${name}`,
        onchange: onmarks,
      });
      const role = h(
        "select",
        { "aria-label": `${name} holds`, onchange: onrole },
        optionsOf(roles, use.role),
      );
      return { name, cells, role, marks };
    });
    return [
      muted(
        `It has ${plural(controls.length, "column")} and ${plural(this.#preview.rowCount, "row")}. Correct what cogd has guessed wrongly.`,
      ),
      table("Columns", controls, [
        {
          title: "Column",
          loose: true,
          cell: ({ name, cells }) => [
            h("strong", {}, name),
            muted(cells.map((cell) => cell || "–").join(" · ")),
          ],
        },
        { title: "Holds", cell: ({ role }) => role },
        isSheet && { title: "Full marks", cell: ({ marks }) => marks },
      ]),
    ];
  }
}
