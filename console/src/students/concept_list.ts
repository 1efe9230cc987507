import type { ConceptProficiencyJson, MasteredConceptJson } from "proto/diagnosis_pb";
import { byConcept, type Concept } from "../concept_tree.ts";
import { date, interval, percent, toNumber } from "../format.ts";
import type { Scene } from "../scene.ts";
import { type Child, h } from "../ui/dom.ts";
import { bar } from "../ui/widgets.ts";

export interface Diagnosis {
  concepts?: ConceptProficiencyJson[];
  mastered?: MasteredConceptJson[];
}

// A leaf's one state, with its reason. Mastery is harder to gain than to keep, so the figure alone
// does not tell it.
export function standing(
  { tree, threshold }: Scene,
  entry: ConceptProficiencyJson,
  { mastered = [] }: Diagnosis,
): Child {
  const { conceptId, state, answers, proficiency, blockingConceptIds } = entry;
  const { fadeTime, faded } =
    mastered.find((each) => each.proficiency?.conceptId === conceptId) ?? {};
  const isAbove = toNumber(proficiency) >= threshold;
  const words = (className: string, text: string): Child => h("small", { class: className }, text);
  if (state === "CONCEPT_STATE_MASTERED") {
    const reason = isAbove ? "" : `: it reached ${percent(threshold)}, and has not fallen far`;
    return words(
      "mastered",
      `✓ Mastered${reason}${fadeTime && !faded ? `. Review by ${date(fadeTime)}` : ""}`,
    );
  }
  if (faded)
    return words(
      "blocked",
      `Faded: it was mastered${fadeTime ? ` until ${date(fadeTime)}` : ""}, and needs a review`,
    );
  if (state === "CONCEPT_STATE_BLOCKED")
    return words("blocked", `Needs ${tree.names(blockingConceptIds ?? [])} first`);
  if (!answers) return words("", "No answers: estimated from other concepts");
  return words(
    "",
    `Not yet mastered: ${isAbove ? "it needs more answers, to show that it lasts" : `it is below ${percent(threshold)}`}`,
  );
}

// The weakest leaf that has answers and is not mastered, and of those one that is ready.
export function firstNeed({ tree }: Scene, concepts: ConceptProficiencyJson[]): string {
  const rank = ({ answers, state, proficiency }: ConceptProficiencyJson): number =>
    toNumber(proficiency) +
    (state === "CONCEPT_STATE_BLOCKED" ? 1 : 0) +
    (answers ? 0 : 2) +
    (state === "CONCEPT_STATE_MASTERED" ? 4 : 0);
  const leaves = concepts.filter((entry) => tree.get(entry.conceptId).isLeaf);
  return leaves.sort((one, other) => rank(one) - rank(other))[0]?.conceptId ?? "";
}

interface Choice {
  chosenId: string;
  choose: (conceptId: string) => void;
}

// With a choice, the tree is radio buttons, so that Tab stops once and the arrow keys move through it.
export function conceptList(scene: Scene, diagnosis: Diagnosis, choice?: Choice): HTMLElement {
  const entries = byConcept(diagnosis.concepts);
  const row = ({ id, name, chapters, isLeaf }: Concept): Child => {
    const entry = entries.get(id);
    if (!entry) return undefined;
    return h(
      choice ? "label" : "div",
      {
        class: isLeaf ? "leaf" : "chapter",
        "--depth": chapters.length,
        title: `90% interval ${interval(entry.lower, entry.upper)}`,
      },
      choice &&
        h("input", {
          type: "radio",
          name: "concept",
          value: id,
          checked: id === choice.chosenId,
          onchange: () => choice.choose(id),
        }),
      h(
        "span",
        { class: "name" },
        h("span", {}, name),
        isLeaf && standing(scene, entry, diagnosis),
      ),
      bar(entry.lower, entry.upper, toNumber(entry.proficiency)),
      h("span", { class: "numeric" }, percent(entry.proficiency)),
    );
  };
  const attributes = choice
    ? { class: "concept-list scroller", role: "radiogroup", "aria-label": "Concept", tabindex: -1 }
    : { class: "concept-list" };
  return h("div", attributes, scene.tree.concepts.map(row));
}
