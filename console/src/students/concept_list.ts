import type { ConceptProficiencyJson } from "proto/diagnosis_pb";
import type { Concept, ConceptTree } from "../concept_tree.ts";
import { interval, percent, toNumber } from "../format.ts";
import { type Child, h } from "../ui/dom.ts";
import { bar } from "../ui/widgets.ts";
import { byConcept } from "./heat_map.ts";

function standing(
  tree: ConceptTree,
  { state, answers, blockingConceptIds }: ConceptProficiencyJson,
): Child {
  if (state === "CONCEPT_STATE_MASTERED") return h("small", { class: "mastered" }, "✓ Mastered");
  if (state === "CONCEPT_STATE_BLOCKED") {
    return h(
      "small",
      { class: "blocked" },
      blockingConceptIds ? `Needs ${tree.names(blockingConceptIds)}` : "Blocked",
    );
  }
  return h("small", {}, answers ? "Not yet mastered" : "No answers");
}

// The tree as radio buttons, so that Tab stops once and the arrow keys move through it.
export function conceptList(
  tree: ConceptTree,
  proficiencies: ConceptProficiencyJson[],
  chosenId: string,
  choose: (conceptId: string) => void,
): Child {
  const entries = byConcept(proficiencies);
  const row = ({ id, name, chapters, isLeaf }: Concept): Child => {
    const entry = entries.get(id);
    if (!entry) return undefined;
    return h(
      "label",
      {
        class: isLeaf ? "leaf" : "chapter",
        "--depth": chapters.length,
        title: `90% interval ${interval(entry.lower, entry.upper)}`,
      },
      h("input", {
        type: "radio",
        name: "concept",
        checked: id === chosenId,
        onchange: () => choose(id),
      }),
      h("span", { class: "name" }, h("span", {}, name), isLeaf && standing(tree, entry)),
      bar(entry.lower, entry.upper, toNumber(entry.proficiency)),
      h("span", { class: "numeric" }, percent(entry.proficiency)),
    );
  };
  const list = h(
    "div",
    { class: "concept-list", role: "radiogroup", "aria-label": "Concept" },
    tree.concepts.map(row),
  );
  requestAnimationFrame(() => {
    const chosen = list.querySelector<HTMLElement>("label:has(:checked)");
    list.scrollTop = (chosen?.offsetTop ?? 0) - list.clientHeight / 2;
  });
  return list;
}
