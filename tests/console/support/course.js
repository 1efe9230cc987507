// A small course in which every id, name and text holds markup and formulas.
import { seeded } from "./random.js";

export const marked = (word) =>
  `=1+1 <b>${word}</b> $x^2$ <img src=x onerror=alert(1)> /#%2F"'&amp;`;

export const CHAPTERS = ["number", "shape"].map((word) => ({
  conceptId: marked(word),
  name: marked(word.toUpperCase()),
}));
export const LEAVES = ["sums", "fractions", "powers", "angles", "circles", "volumes"].map(
  (word, index) => ({
    word,
    conceptId: marked(`c${index}`),
    name: marked(word),
    parentId: CHAPTERS[Math.floor(index / 3)].conceptId,
  }),
);
export const EXERCISES = Array.from({ length: 60 }, (_, index) => ({
  exerciseId: marked(`e${index}`),
  leaf: LEAVES[index % LEAVES.length],
  text: `<script>alert(1)</script> About ${LEAVES[index % LEAVES.length].word}: is \\(\\frac{${index}}{7}\\) <i>${(index * 7919).toString(36)}</i>?`,
}));
export const STUDENTS = Array.from({ length: 120 }, (_, index) => marked(`s${100 + index}`));
export const GROUP = {
  groupId: marked("g"),
  name: marked("class"),
  studentIds: STUDENTS.slice(0, 12),
};
export const LAGGING = LEAVES[1];
export const MISLABELLED = EXERCISES[0];
export const WRONG_KEY = EXERCISES[59];
// The first is strong, except in the concept in which the whole group lags.
export const [STUDENT] = STUDENTS;

function responses() {
  const random = seeded(7);
  const start = Date.parse("2026-03-02T09:00:00Z");
  return STUDENTS.flatMap((studentId) => {
    const talent = studentId === STUDENT ? 4 : 5 * random() - 2.5;
    return LEAVES.flatMap((leaf, week) => {
      const lags = leaf === LAGGING && GROUP.studentIds.includes(studentId);
      const ability = lags ? -2.5 : talent + 2 * random() - 1;
      return EXERCISES.filter((exercise) => exercise.leaf === leaf).map((exercise, minute) => ({
        studentId,
        exerciseId: exercise.exerciseId,
        score: Number(random() < 1 / (1 + Math.exp(exercise === WRONG_KEY ? ability : -ability))),
        occurredAt: new Date(start + 60_000 * (week * 7 * 24 * 60 + minute)).toISOString(),
      }));
    });
  });
}

export async function createCourse(server, courseId) {
  const call = (method, request) => server.call(method, { courseId, ...request });
  await call("CourseService/CreateCourse", {
    settings: { attemptPolicy: "ATTEMPT_POLICY_ALL", retraining: { automatic: false } },
  });
  const { importId } = await call("ImportService/CreateImport", { source: marked("file") });
  const leaves = LEAVES.map(({ word, ...concept }) => concept);
  await call("CourseService/UpdateConceptTree", { concepts: [...CHAPTERS, ...leaves] });
  await call("CourseService/UpdatePrerequisites", {
    prerequisites: [{ conceptId: LEAVES[2].conceptId, prerequisiteId: LAGGING.conceptId }],
  });
  await call("ExerciseService/UpdateExercises", {
    updates: EXERCISES.map(({ exerciseId, text }) => ({
      exerciseId,
      record: { text, url: "javascript:alert(1)" },
    })),
  });
  await call("ExerciseService/UpdateLabels", {
    updates: EXERCISES.slice(0, 24).map((exercise) => ({
      exerciseId: exercise.exerciseId,
      labels: { conceptIds: [(exercise === MISLABELLED ? LEAVES[4] : exercise.leaf).conceptId] },
    })),
  });
  await call("ResponseService/RecordResponses", { responses: responses() });
  await call("ImportService/FinishImport", { importId, acceptedCount: 7200 });
  const { studentIds, ...group } = GROUP;
  await call("GroupService/UpdateGroup", { ...group, students: { studentIds } });
}
