// The state of labelling: what comes next, and what can be undone. Each decision is stored at once,
// and one that the server refuses changes nothing here. Each write names the labels that it
// replaces, so the server refuses it if somebody else has changed them.
import type { ExerciseJson } from "proto/exercise_pb";
import { call, isConflict } from "../api.ts";
import { readExercises } from "../text/exercises.ts";
import type { Queue, Task } from "./queues.ts";

export interface Item extends Task {
  exercise: ExerciseJson;
}

export interface Labels {
  given: string[];
  ruledOut: string[];
}

export interface Decision {
  kind: "accepted" | "ruled out" | "skipped";
  // As it was before the decision.
  item: Item;
  conceptIds: string[];
  // What it left the exercise with. A skip stores nothing.
  stored?: Labels;
}

export function labelsOf({ concepts = [], ruledOutConceptIds = [] }: ExerciseJson): Labels {
  const given = concepts
    .filter(({ source }) => source === "SOURCE_GIVEN")
    .map(({ conceptId = "" }) => conceptId);
  return { given, ruledOut: ruledOutConceptIds };
}

export class Session {
  readonly decisions: Decision[] = [];
  readonly #courseId: string;
  readonly #queue: Queue;
  readonly #passed = new Set<string>();
  // The first is the one on the screen.
  #tasks: Task[] = [];

  constructor(courseId: string, queue: Queue) {
    this.#courseId = courseId;
    this.#queue = queue;
  }

  async current(): Promise<Item | undefined> {
    if (this.#tasks.length === 0) {
      const tasks = await this.#queue.read(this.#courseId, this.#passed);
      // An undo may have brought an exercise back meanwhile.
      if (this.#tasks.length === 0) this.#tasks = tasks;
    }
    const [task] = this.#tasks;
    if (!task) return undefined;
    const exercises = await readExercises(this.#courseId, [task.exerciseId]);
    return { ...task, exercise: exercises.get(task.exerciseId) ?? {} };
  }

  // A new model has its own order, but the exercise on the screen stays.
  forgetUpcoming(): void {
    this.#tasks = this.#tasks.slice(0, 1);
  }

  async accept(item: Item, conceptIds: string[]): Promise<void> {
    const seen = labelsOf(item.exercise);
    const ruledOut = seen.ruledOut.filter((id) => !conceptIds.includes(id));
    const stored = { given: conceptIds, ruledOut };
    await this.#replace(item.exerciseId, seen, stored);
    this.#pass({ kind: "accepted", item, conceptIds, stored });
  }

  async ruleOut(item: Item, conceptId: string): Promise<void> {
    const seen = labelsOf(item.exercise);
    const stored = {
      given: seen.given.filter((id) => id !== conceptId),
      ruledOut: [...new Set([...seen.ruledOut, conceptId])],
    };
    await this.#replace(item.exerciseId, seen, stored);
    this.decisions.push({ kind: "ruled out", item, conceptIds: [conceptId], stored });
  }

  skip(item: Item): void {
    this.#pass({ kind: "skipped", item, conceptIds: [] });
  }

  async undo(): Promise<void> {
    const last = this.decisions.at(-1);
    if (!last) return;
    const { item, stored } = last;
    try {
      if (stored) await this.#replace(item.exerciseId, stored, labelsOf(item.exercise));
    } catch (error) {
      // This decision can no longer be undone, and must not stand in the way of earlier ones.
      if (isConflict(error)) this.#backTo(item);
      throw error;
    }
    this.#backTo(item);
  }

  // Forgets the last decision, and puts its exercise on the screen.
  #backTo(item: Item): void {
    this.decisions.pop();
    this.#passed.delete(item.exerciseId);
    this.#tasks = [item, ...this.#tasks.filter((task) => task.exerciseId !== item.exerciseId)];
  }

  #pass(decision: Decision): void {
    this.decisions.push(decision);
    this.#passed.add(decision.item.exerciseId);
    this.#tasks.shift();
  }

  async #replace(exerciseId: string, expected: Labels, wanted: Labels): Promise<void> {
    const update = {
      exerciseId,
      labels: { conceptIds: wanted.given },
      ruledOut: { conceptIds: wanted.ruledOut },
      expectedLabels: { conceptIds: expected.given },
      expectedRuledOut: { conceptIds: expected.ruledOut },
    };
    await call("ExerciseService/UpdateLabels", { courseId: this.#courseId, updates: [update] });
  }
}
