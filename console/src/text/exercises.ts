import type { ExerciseJson } from "proto/exercise_pb";
import { type Child, h } from "../ui/dom.ts";
import { type Block, splitBlocks } from "./blocks.ts";
import { splitFormulas } from "./formulas.ts";
import { renderMath } from "./math.ts";

type Size = "full" | "brief";

// A text of more letters than this may not fit the two lines of a brief one on a phone.
const BRIEF_LENGTH = 60;

export const byExercise = <Entry extends { exerciseId?: string }>(
  entries: Entry[] = [],
): Map<string | undefined, Entry> => new Map(entries.map((entry) => [entry.exerciseId, entry]));

// Only a web address becomes a link: one such as javascript:… would run in the console's page.
const webLink = (href: string, text: string): Child =>
  /^https?:\/\//i.test(href) && h("a", { href, target: "_blank", rel: "noreferrer" }, text);

const withFormulas = (text: string, size: Size): Child =>
  splitFormulas(text).map(
    ({ source, formula }) =>
      (formula && renderMath(formula.tex, formula.isBlock && size === "full")) ?? source,
  );

function blockView(block: Block, size: Size): Child {
  if (typeof block === "string") return withFormulas(block, size);
  if ("rows" in block) {
    if (size === "brief") return h("span", { class: "picture" }, "Table");
    const cellsOf = (cells: string[]): Child =>
      cells.map((cell) => h("td", {}, withFormulas(cell, "brief")));
    return h(
      "table",
      {},
      h(
        "tbody",
        {},
        block.rows.map((cells) => h("tr", {}, cellsOf(cells))),
      ),
    );
  }
  // The page loads nothing from elsewhere, so a picture is described and not shown.
  const label = (size === "full" && webLink(block.url, "Picture")) || "Picture";
  return h(
    "span",
    { class: "picture" },
    label,
    block.description && [": ", withFormulas(block.description, "brief")],
  );
}

// LaTeX is drawn. Everything else, HTML too, is shown as it was written.
export function exerciseText(exercise: ExerciseJson | undefined, size: Size): Child {
  const text = exercise?.record?.text;
  if (!text) return undefined;
  return h(
    "div",
    { class: `exercise-text ${size}`, dir: "auto", tabindex: size === "full" && 0 },
    splitBlocks(text).map((block) => blockView(block, size)),
  );
}

// The first lines, and the whole text on request.
export function foldedText(exercise: ExerciseJson | undefined): Child {
  const brief = exerciseText(exercise, "brief");
  if ((exercise?.record?.text?.length ?? 0) <= BRIEF_LENGTH) return brief;
  const whole = h("div");
  const ontoggle = (): void => whole.replaceChildren(exerciseText(exercise, "full") as Node);
  return h(
    "div",
    { class: "folded" },
    brief,
    h("details", { ontoggle }, h("summary", {}, "Whole text"), whole),
  );
}

export function exerciseLink(exercise: ExerciseJson | undefined): Child {
  const href = exercise?.record?.url ?? "";
  return webLink(href, "Open the exercise") || (href && h("span", { class: "muted" }, href));
}
