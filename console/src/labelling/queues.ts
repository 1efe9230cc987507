// Where the exercises to label come from.
import type { LabelSuggestion_ReasonJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import type { Labels } from "../exercises/changes.ts";
import { percent, toNumber } from "../format.ts";

export interface Task {
  exerciseId: string;
  reason: string;
  // Whether an exercise with these labels still needs the work.
  isOpen: (labels: Labels) => boolean;
  wasShown?: boolean;
  // For a suspect label, the concept that fits better.
  likelier?: { conceptId: string; probability: number };
}

export interface Queue {
  name: string;
  // The next few tasks, other than those that the user has dealt with.
  read: (courseId: string, passed: Set<string>) => Promise<Task[]>;
  whenEmpty: [title: string, advice: string];
}

const BATCH = 10;

const REASONS: Record<LabelSuggestion_ReasonJson, string> = {
  REASON_UNSPECIFIED: "",
  REASON_NO_LABELS_NEAR: "Few or no similar exercises have labels.",
  REASON_UNSURE: "Similar exercises have labels, but its concept is still uncertain.",
  REASON_REPRESENTATIVE: "A label would confirm the concept of similar exercises too.",
};

export const SUGGESTIONS: Queue = {
  name: "suggestions",
  async read(courseId, passed) {
    const request = { courseId, count: BATCH, excludedExerciseIds: [...passed] };
    const { suggestions = [] } = await call("ExerciseService/SuggestExercisesToLabel", request);
    return suggestions.map(({ exercise, reason = "REASON_UNSPECIFIED" }) => ({
      exerciseId: exercise?.exerciseId ?? "",
      reason: REASONS[reason],
      isOpen: ({ given }) => given.length === 0,
    }));
  },
  whenEmpty: [
    "Nothing is left to label",
    "Retrain, then check the suspect labels. Reload the page to see skipped exercises again.",
  ],
};

export const SUSPECTS: Queue = {
  name: "suspects",
  async read(courseId, passed) {
    let pageToken: string | undefined;
    do {
      const reply = await call("ExerciseService/ListSuspectLabels", { courseId, pageToken });
      const tasks = (reply.suspects ?? [])
        .map(
          ({
            exerciseId = "",
            conceptIds = [],
            probability,
            likelierConceptId = "",
            likelierProbability,
          }): Task => ({
            exerciseId,
            reason: `The model gives its current labels a probability of ${toNumber(probability) < 0.01 ? "under 1%" : percent(probability)}. The model is often the one that is wrong, so keep them if they are right.`,
            isOpen: ({ given, checked }) => !checked && `${given}` === `${conceptIds}`,
            likelier: { conceptId: likelierConceptId, probability: toNumber(likelierProbability) },
          }),
        )
        .filter((task) => !passed.has(task.exerciseId));
      if (tasks.length > 0) return tasks.slice(0, BATCH);
      pageToken = reply.nextPageToken;
    } while (pageToken);
    return [];
  },
  whenEmpty: [
    "No suspect labels are left",
    "Look again after you have added labels and retrained.",
  ],
};
