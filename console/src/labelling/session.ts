// The state of labelling: what comes next, and what can be undone. Each decision is stored at once,
// and one that the server refuses changes nothing here.
import type { ExerciseJson } from "proto/exercise_pb";
import { call, isConflict } from "../api.ts";
import type { Context } from "../context.ts";
import { type Labels, labelsOf, replaceLabels } from "../exercises/changes.ts";
import { toNumber } from "../format.ts";
import { readExercises } from "../reading.ts";
import { editorId } from "../session.ts";
import type { Queue, Task } from "./queues.ts";

export interface Item extends Task {
  exercise: ExerciseJson;
}

export interface Decision {
  kind: "accepted" | "checked" | "ruled out" | "removed" | "skipped";
  // As it was before the decision.
  item: Item;
  conceptIds: string[];
  // What it left the exercise with. A skip stores nothing.
  stored?: Labels;
}

// The probability that the model has shown for its own suggestion, if the labels only repeat that.
function suggestedProbability({ exercise, likelier }: Item, conceptIds: string[]): number {
  const { conceptId, probability } = likelier ?? exercise.concepts?.[0] ?? {};
  return conceptIds.length === 1 && conceptIds[0] === conceptId ? toNumber(probability) : 0;
}

export class Session {
  readonly decisions: Decision[] = [];
  readonly queue: Queue;
  readonly #courseId: string;
  readonly #mayWrite: boolean;
  readonly #passed = new Set<string>();
  // The first is the one on the screen.
  #tasks: Task[] = [];

  constructor({ courseId, mayWrite }: Context, queue: Queue) {
    this.#courseId = courseId;
    this.#mayWrite = mayWrite;
    this.queue = queue;
  }

  // Passes over what other editors have on their screens, or have done since the queue was read.
  async current(): Promise<Item | undefined> {
    for (const theirs = new Set<string>(); ; ) {
      if (this.#tasks.length === 0) {
        const tasks = await this.queue.read(this.#courseId, new Set([...this.#passed, ...theirs]));
        // An undo may have brought an exercise back meanwhile.
        if (this.#tasks.length === 0) this.#tasks = tasks;
      }
      const [task] = this.#tasks;
      if (!task) return undefined;
      const isOwn = await this.reserve(task.exerciseId);
      const [exercise = {}] = await readExercises(this.#courseId, [task.exerciseId]);
      task.wasShown ||= isOwn && task.isOpen(labelsOf(exercise));
      if (task.wasShown) return { ...task, exercise };
      theirs.add(task.exerciseId);
      this.#tasks = this.#tasks.filter((each) => each !== task);
    }
  }

  async reserve(exerciseId = this.#tasks[0]?.exerciseId): Promise<boolean> {
    if (!this.#mayWrite) return true;
    const request = { courseId: this.#courseId, editorId: editorId(), exerciseId };
    return (await call("ExerciseService/ReserveExercise", request)).reserved ?? false;
  }

  // A new model has its own order, but the exercise on the screen stays.
  forgetUpcoming(): void {
    this.#tasks = this.#tasks.slice(0, 1);
  }

  async accept(item: Item, conceptIds: string[]): Promise<void> {
    const seen = labelsOf(item.exercise);
    const ruledOut = seen.ruledOut.filter((id) => !conceptIds.includes(id));
    // Whoever decides on a suspect has checked it.
    const stored = { given: conceptIds, ruledOut, checked: item.likelier !== undefined };
    await replaceLabels(
      this.#courseId,
      item.exerciseId,
      seen,
      stored,
      suggestedProbability(item, conceptIds),
    );
    this.#pass({ kind: "accepted", item, conceptIds, stored });
  }

  async check(item: Item): Promise<void> {
    const seen = labelsOf(item.exercise);
    const stored = { ...seen, checked: true };
    await replaceLabels(this.#courseId, item.exerciseId, seen, stored);
    this.#pass({ kind: "checked", item, conceptIds: seen.given, stored });
  }

  async ruleOut(item: Item, conceptId: string): Promise<void> {
    const seen = labelsOf(item.exercise);
    const stored = {
      given: seen.given.filter((id) => id !== conceptId),
      ruledOut: [...new Set([...seen.ruledOut, conceptId])],
      checked: false,
    };
    await replaceLabels(this.#courseId, item.exerciseId, seen, stored);
    const kind = seen.given.includes(conceptId) ? "removed" : "ruled out";
    this.decisions.push({ kind, item, conceptIds: [conceptId], stored });
  }

  skip(item: Item): void {
    this.#pass({ kind: "skipped", item, conceptIds: [] });
  }

  async undo(): Promise<void> {
    const last = this.decisions.at(-1);
    if (!last) return;
    const { item, stored } = last;
    try {
      if (stored)
        await replaceLabels(this.#courseId, item.exerciseId, stored, labelsOf(item.exercise));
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
    const upcoming = this.#tasks.filter((task) => task.exerciseId !== item.exerciseId);
    this.#tasks = [item, ...upcoming.map((task) => ({ ...task, wasShown: false }))];
  }

  #pass(decision: Decision): void {
    this.decisions.push(decision);
    this.#passed.add(decision.item.exerciseId);
    this.#tasks.shift();
  }
}

// They outlast the screen, so that a look at another one does not cost the undo.
const sessions = new Map<string, Session>();

export function sessionFor(context: Context, queue: Queue): Session {
  const key = `${queue.name} ${context.courseId}`;
  const session = sessions.get(key) ?? new Session(context, queue);
  sessions.set(key, session);
  return session;
}

export const forgetSessions = (): void => sessions.clear();
