// What a view needs besides its data. The views that take only this draw the reports too.
import type { StudentNameJson } from "proto/student_pb";
import type { ConceptTree } from "./concept_tree.ts";
import { type Child, h } from "./ui/dom.ts";

export interface Scene {
  tree: ConceptTree;
  threshold: number;
  names: Map<string | undefined, string | undefined>;
  // Whether the reader is the student.
  isOwn?: boolean;
  // A report has no links, and nor has a reader who may not follow them.
  studentLink?: (studentId: string, conceptId?: string) => string;
  exerciseLink?: (exerciseId: string) => string;
}

export const namesOf = (names: StudentNameJson[] = []): Scene["names"] =>
  new Map(names.map(({ studentId, displayName }) => [studentId, displayName]));

export const linked = (href: string | undefined, text: Child, title?: string): Child =>
  h(href ? "a" : "span", { href, title }, text);

export function studentName(scene: Scene, studentId = "", conceptId?: string): Child {
  const name = scene.names.get(studentId);
  return linked(
    scene.studentLink?.(studentId, conceptId),
    name || studentId,
    name ? `${name} (${studentId})` : studentId,
  );
}

// The CSS says what an id is where it is only a number.
export const exerciseName = (id = "", scene?: Pick<Scene, "exerciseLink">): Child =>
  linked(
    scene?.exerciseLink?.(id),
    h("span", { class: /^\d+$/.test(id) && "exercise-number" }, id),
  );
