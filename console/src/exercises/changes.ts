// Writes to one exercise. Each names what it replaces, so the server refuses it if somebody else has
// changed that.
import type { ExerciseJson } from "proto/exercise_pb";
import { call } from "../api.ts";
import { actionButton } from "../ui/actions.ts";
import type { Child } from "../ui/dom.ts";

export interface Labels {
  given: string[];
  ruledOut: string[];
  checked: boolean;
}

export function labelsOf({
  concepts = [],
  ruledOutConceptIds = [],
  checked = false,
}: ExerciseJson): Labels {
  const given = concepts
    .filter(({ source }) => source === "SOURCE_GIVEN")
    .map(({ conceptId = "" }) => conceptId);
  return { given, ruledOut: ruledOutConceptIds, checked };
}

// `suggestedProbability` is for labels that merely repeat what the model has suggested.
export async function replaceLabels(
  courseId: string,
  exerciseId: string,
  seen: Labels,
  wanted: Labels,
  suggestedProbability = 0,
): Promise<void> {
  const update = {
    exerciseId,
    labels: { conceptIds: wanted.given },
    ruledOut: { conceptIds: wanted.ruledOut },
    checked: wanted.checked,
    suggestedProbability,
    expectedLabels: { conceptIds: seen.given },
    expectedRuledOut: { conceptIds: seen.ruledOut },
  };
  await call("ExerciseService/UpdateLabels", { courseId, updates: [update] });
}

export const isRetired = ({ record }: ExerciseJson): boolean =>
  record?.status === "EXERCISE_STATUS_RETIRED";

export function retirementButton(courseId: string, exercise: ExerciseJson): Child {
  const { exerciseId } = exercise;
  const statuses = ["EXERCISE_STATUS_ACTIVE", "EXERCISE_STATUS_RETIRED"] as const;
  const [seen, status] = isRetired(exercise) ? statuses.toReversed() : statuses;
  const label = isRetired(exercise) ? "Restore" : "Retire";
  const updates = [{ exerciseId, record: { status }, expectedRecord: { status: seen } }];
  return actionButton(label, () => call("ExerciseService/UpdateExercises", { courseId, updates }), {
    name: `${label} ${exerciseId}`,
  });
}
