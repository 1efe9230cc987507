import { type ConceptTree, chapterPath } from "../concept_tree.ts";
import { labelsOf } from "../exercises/changes.ts";
import { percent, toNumber } from "../format.ts";
import { type Child, fill, h } from "../ui/dom.ts";
import { badge, bar } from "../ui/widgets.ts";
import type { Item } from "./session.ts";

interface Option {
  conceptId: string;
  probability?: number;
  isLabel?: boolean;
}

const MAX_MATCHES = 50;

function likelyOptions({ exercise, likelier }: Item): Option[] {
  const known: Option[] = (exercise.concepts ?? []).map(
    ({ conceptId = "", probability, source }) =>
      source === "SOURCE_GIVEN"
        ? { conceptId, isLabel: true }
        : { conceptId, probability: toNumber(probability) },
  );
  const taken = [
    ...known.map((option) => option.conceptId),
    ...(exercise.ruledOutConceptIds ?? []),
  ];
  return likelier && !taken.includes(likelier.conceptId) ? [likelier, ...known] : known;
}

// The list of an exercise's likely concepts, which shows the matches while the user searches.
export class Picker {
  readonly search = h("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search all concepts, to label this exercise",
    autocomplete: "off",
    "aria-label": "Search all concepts",
    "aria-keyshortcuts": "/",
    "aria-controls": "concept-options",
    "aria-expanded": "true",
    oninput: () => this.#list(),
  });
  readonly list = h("ul", {
    id: "concept-options",
    class: "options",
    role: "listbox",
    tabindex: 0,
    "aria-label": "Concepts",
    "aria-multiselectable": "true",
  });
  readonly remark = h("p", { class: "muted", role: "status" });
  // What the keys would do to the labels, so that none does more than it shows.
  readonly effect = h("p", { class: "effect" });
  readonly ticked = new Set<string>();
  readonly #tree: ConceptTree;
  readonly #mayTick: boolean;
  #likely: Option[] = [];
  #given: string[] = [];
  #ruledOut: string[] = [];
  #options: Option[] = [];
  #position = 0;

  constructor(tree: ConceptTree, mayTick: boolean) {
    this.#tree = tree;
    this.#mayTick = mayTick;
  }

  get isSearching(): boolean {
    return this.search.value.trim() !== "";
  }

  conceptAt(position = this.#position): string | undefined {
    return this.#options[position]?.conceptId;
  }

  // What Enter stores.
  get selection(): string[] {
    const highlighted = this.isSearching || this.ticked.size === 0 ? this.conceptAt() : undefined;
    if (this.isSearching && highlighted === undefined) return [];
    return [...new Set([...this.ticked, ...(highlighted === undefined ? [] : [highlighted])])];
  }

  // `isNew` is false if the same exercise is offered again.
  offer(item: Item, isNew: boolean): void {
    this.#given = labelsOf(item.exercise).given;
    if (isNew) this.ticked.clear();
    // Of several labels only some may be wrong, so the others must not go unasked.
    if (isNew && item.likelier && this.#given.length > 1) {
      for (const id of [item.likelier.conceptId, ...this.#given]) this.ticked.add(id);
    }
    this.#likely = likelyOptions(item);
    this.#ruledOut = item.exercise.ruledOutConceptIds ?? [];
    // A quick typist is already searching, and outside the field their letters would be commands.
    if (document.activeElement === this.search) this.#list();
    else this.endSearch();
  }

  startSearch(): void {
    this.search.focus();
    this.search.select();
    this.list.scrollIntoView({ block: "nearest" });
  }

  endSearch(): void {
    this.search.value = "";
    this.#list();
    this.list.focus({ preventScroll: true });
  }

  move(step: number): void {
    // A button or link that kept the focus would take the next Enter.
    if (document.activeElement !== this.search) this.list.focus({ preventScroll: true });
    this.#position = Math.max(0, Math.min(this.#options.length - 1, this.#position + step));
    this.#mark();
    this.list.children[this.#position]?.scrollIntoView({ block: "nearest" });
  }

  toggle(): void {
    const conceptId = this.conceptAt();
    if (conceptId === undefined || !this.#mayTick) return;
    if (!this.ticked.delete(conceptId)) this.ticked.add(conceptId);
    if (this.isSearching) this.endSearch();
    this.move(this.#options.findIndex((option) => option.conceptId === conceptId) - this.#position);
  }

  #list(): void {
    const likely = new Map(this.#likely.map((option) => [option.conceptId, option]));
    const conceptIds = this.isSearching
      ? this.#tree.search(this.search.value).map((leaf) => leaf.id)
      : [...[...this.ticked].filter((id) => !likely.has(id)), ...likely.keys()];
    this.#options = conceptIds
      .slice(0, MAX_MATCHES)
      .map((conceptId) => likely.get(conceptId) ?? { conceptId });
    // A bare number is more likely meant for an exercise than for a concept, so Enter takes none.
    this.#position = /^\s*\d+\s*$/.test(this.search.value) ? -1 : 0;
    fill(
      this.list,
      this.#options.map((option, position) => this.#row(option, position)),
    );
    this.list.scrollTop = 0;
    this.remark.textContent = this.#remark(conceptIds.length);
    this.#mark();
  }

  #remark(found: number): string {
    if (found > MAX_MATCHES)
      return `These are ${MAX_MATCHES} of ${found} concepts. Type more to narrow them down.`;
    if (found === 0 && this.isSearching)
      return "No concept matches. Try fewer words, or a chapter's name.";
    if (found === 0) return "No concept is likely. Search for the right one.";
    return this.#ruledOut.length > 0 ? `Ruled out: ${this.#tree.names(this.#ruledOut)}` : "";
  }

  #row({ conceptId, probability, isLabel }: Option, position: number): Child {
    const concept = this.#tree.get(conceptId);
    const onclick = ({ target }: MouseEvent): void => {
      this.move(position - this.#position);
      if (target === tick) this.toggle();
    };
    const tick = h("span", {
      class: "tick",
      title: "Tick several concepts to accept them together",
    });
    const detail = [chapterPath(concept), concept.description].filter(Boolean).join(" · ");
    return h(
      "li",
      { id: `concept-option-${position}`, role: "option", onclick },
      this.#mayTick && tick,
      h(
        "span",
        { class: "name" },
        h("strong", {}, concept.name),
        detail && h("small", { title: detail }, detail),
      ),
      isLabel && badge("Current label", "warn"),
      probability !== undefined && [
        bar(0, probability),
        h("span", { class: "numeric" }, percent(probability)),
      ],
      this.#mayTick &&
        !this.isSearching &&
        position < 9 &&
        h("kbd", { "aria-hidden": "true" }, `${position + 1}`),
    );
  }

  #describeEffect(): string {
    const { selection } = this;
    const names = (ids: string[]): string => this.#tree.names(ids);
    const dropped = this.#given.filter((id) => !selection.includes(id));
    const highlighted = this.conceptAt() ?? "";
    const accepting = `Accept stores ${names(selection)}${dropped.length > 0 ? `, and removes ${names(dropped)}` : ""}.`;
    return [
      selection.length > 0 ? accepting : "Choose a concept with the arrow keys.",
      this.#given.includes(highlighted) && `Rule out removes the label ${names([highlighted])}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  #mark(): void {
    if (this.#mayTick) this.effect.textContent = this.#describeEffect();
    for (const [position, row] of [...this.list.children].entries()) {
      row.classList.toggle("highlighted", position === this.#position);
      row.ariaSelected = String(this.ticked.has(this.conceptAt(position) ?? ""));
    }
    const row = this.list.children[this.#position] ?? null;
    this.list.ariaActiveDescendantElement = row;
    this.search.ariaActiveDescendantElement = row;
  }
}
