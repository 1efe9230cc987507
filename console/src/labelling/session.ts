// The state of labelling: what comes next, and what can be undone. Each decision is stored at once,
// and one that the server refuses changes nothing here.
import type { ExerciseJson, LabelUpdateJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import { readExercises } from "../text/exercises.ts";
import type { Queue, Task } from "./queues.ts";

export interface Item extends Task {
  exercise: ExerciseJson;
}

export interface Decision {
  kind: "accepted" | "ruled out" | "skipped";
  // As it was before the decision.
  item: Item;
  conceptIds: string[];
}

function givenConceptIds({ concepts = [] }: ExerciseJson): string[] {
  return concepts
    .filter(({ source }) => source === "SOURCE_GIVEN")
    .map(({ conceptId = "" }) => conceptId);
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
    await this.#store({ exerciseId: item.exerciseId, labels: { conceptIds } });
    this.#pass({ kind: "accepted", item, conceptIds });
  }

  async ruleOut(item: Item, conceptId: string): Promise<void> {
    const conceptIds = [...new Set([...(item.exercise.ruledOutConceptIds ?? []), conceptId])];
    await this.#store({ exerciseId: item.exerciseId, ruledOut: { conceptIds } });
    this.decisions.push({ kind: "ruled out", item, conceptIds: [conceptId] });
  }

  skip(item: Item): void {
    this.#pass({ kind: "skipped", item, conceptIds: [] });
  }

  async undo(): Promise<void> {
    const last = this.decisions.at(-1);
    if (!last) return;
    const { exerciseId, exercise } = last.item;
    if (last.kind !== "skipped") {
      await this.#store({
        exerciseId,
        labels: { conceptIds: givenConceptIds(exercise) },
        ruledOut: { conceptIds: exercise.ruledOutConceptIds },
      });
    }
    this.decisions.pop();
    this.#passed.delete(exerciseId);
    this.#tasks = [last.item, ...this.#tasks.filter((task) => task.exerciseId !== exerciseId)];
  }

  #pass(decision: Decision): void {
    this.decisions.push(decision);
    this.#passed.add(decision.item.exerciseId);
    this.#tasks.shift();
  }

  async #store(update: LabelUpdateJson): Promise<void> {
    await call("ExerciseService/UpdateLabels", { courseId: this.#courseId, updates: [update] });
  }
}
