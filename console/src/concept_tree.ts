import type { ConceptJson } from "proto/course_pb";

export interface Concept {
  id: string;
  name: string;
  description: string;
  // The chapters above it, the top one first.
  chapters: Concept[];
  isLeaf: boolean;
}

// Without case, accents and hyphens.
const folded = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}-]/gu, "")
    .toLowerCase();

export const chapterPath = (concept: Concept): string =>
  concept.chapters.map((chapter) => chapter.name).join(" › ");

export class ConceptTree {
  // Each chapter comes straight before what it holds.
  readonly concepts: Concept[] = [];
  readonly leaves: Concept[];
  readonly #byId: Map<string, Concept>;

  constructor(messages: ConceptJson[]) {
    const children = Map.groupBy(messages, (message) => message.parentId ?? "");
    const addChildren = (chapters: Concept[]): void => {
      for (const child of children.get(chapters.at(-1)?.id ?? "") ?? []) {
        const { conceptId: id = "", name, description = "" } = child;
        const concept = { id, name: name || id, description, chapters, isLeaf: !children.has(id) };
        this.concepts.push(concept);
        addChildren([...chapters, concept]);
      }
    };
    addChildren([]);
    this.leaves = this.concepts.filter((concept) => concept.isLeaf);
    this.#byId = new Map(this.concepts.map((concept) => [concept.id, concept]));
  }

  // A reply may name a concept that was added after the tree was read.
  get(id = ""): Concept {
    return this.#byId.get(id) ?? { id, name: id, description: "", chapters: [], isLeaf: true };
  }

  // Finds a concept by its name or its id, in any case.
  find(text: string): Concept | undefined {
    const isNamed = (word: string): boolean => word.toLowerCase() === text.trim().toLowerCase();
    return (
      this.concepts.find(({ name }) => isNamed(name)) ?? this.concepts.find(({ id }) => isNamed(id))
    );
  }

  leavesOf(conceptId: string): Concept[] {
    return this.leaves.filter(
      (leaf) => !conceptId || [leaf, ...leaf.chapters].some(({ id }) => id === conceptId),
    );
  }

  // For a list to choose from.
  options(concepts = this.concepts): [id: string, name: string][] {
    return concepts.map(({ id, name, chapters }) => [id, "\u2003".repeat(chapters.length) + name]);
  }

  names(ids: string[]): string {
    return ids.map((id) => this.get(id).name).join(", ");
  }

  // The leaves that have every word of the query in their name, id, description or chapters.
  search(query: string): Concept[] {
    const phrase = folded(query).trim();
    const words = phrase.split(/\s+/);
    const hasWords = (text: string): boolean => words.every((word) => text.includes(word));
    const rank = (leaf: Concept): number => {
      const name = folded(leaf.name);
      return [
        name === phrase,
        folded(leaf.id) === phrase,
        name.startsWith(phrase),
        hasWords(name),
        hasWords(folded(`${leaf.name} ${leaf.id} ${leaf.description} ${chapterPath(leaf)}`)),
      ].indexOf(true);
    };
    return this.leaves
      .map((leaf) => ({ leaf, rank: rank(leaf) }))
      .filter((match) => match.rank >= 0)
      .sort((a, b) => a.rank - b.rank)
      .map((match) => match.leaf);
  }
}

export function byConcept<Entry extends { conceptId?: string }>(
  entries: Entry[] = [],
): Map<string | undefined, Entry> {
  return new Map(entries.map((entry) => [entry.conceptId, entry]));
}
