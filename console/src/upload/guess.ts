// A first guess at what a file and its columns hold, which the user sees and corrects.
import type {
  ColumnPreviewJson,
  FileLayout_KindJson,
  PreviewFileResponseJson,
} from "proto/upload_pb";
import { toNumber } from "../format.ts";

// A column holds one of cogd's columns, by its name, or one of these.
export const LEFT_OUT = "-";
export const EXERCISE = "exercise";

export interface Use {
  role: string;
  // For an exercise. It is empty if the file itself says it.
  fullMarks: string;
  // Whether that is merely the highest mark in the column.
  isGuessed?: boolean;
}

type Role = [column: string, label: string, headings: RegExp];

const STUDENT: Role = [
  "student_id",
  "Student's id",
  /^((student|user|learner|pupil|candidate|person)s? ?(id|no|number|nr|code)?|id( number)?|(sis )?(login|user) ?(id|name)?|e ?mail( address)?)$/,
];
const NAME: Role = [
  "student_name",
  "Student's name",
  /^((student|pupil|learner|full|first|last|given|family|fore|sur) ?)?name$/,
];
const TIME: Role = [
  "occurred_at",
  "Time",
  /^(occurred at|date|time|timestamp|date ?time|(submitted|answered|completed|created)( at| on)?)$/,
];
const EXERCISE_ID: Role = [
  "exercise_id",
  "Exercise's id",
  /^(exercise|question|item|problem|task) ?(id|no|number|name)?$/,
];
const CONCEPT: Role = ["concept_id", "Concept", /^(concept|skill|topic|kc)s? ?(id)?$/];

// The roles that each kind of file needs come first.
export const KINDS: Record<
  Exclude<FileLayout_KindJson, "KIND_UNSPECIFIED">,
  { label: string; needs: number; roles: Role[] }
> = {
  KIND_RESPONSES: {
    label: "Answers: a row for each answer",
    needs: 3,
    roles: [
      STUDENT,
      EXERCISE_ID,
      ["score", "Score", /^(score|(is )?correct|marks?|points?|result|grade)$/],
      [
        "max_score",
        "Full marks",
        /^(max(imum)? ?(score|points|marks)?|out of|(points|marks) possible|full marks)$/,
      ],
      TIME,
      NAME,
      ["event_id", "Answer's id", /^event id$/],
      ["order_id", "Order of the answers", /^order id$/],
      ["choice", "Chosen option", /^choice$/],
    ],
  },
  KIND_PREREQUISITES: {
    label: "Prerequisites",
    needs: 2,
    roles: [CONCEPT, ["prerequisite_id", "What it needs", /^(prerequisite( id)?|needs)$/]],
  },
  KIND_LABELS: {
    label: "Labels: the concept of each exercise",
    needs: 2,
    roles: [
      EXERCISE_ID,
      CONCEPT,
      ["ruled_out_concept_id", "Ruled-out concept", /^ruled out concept id$/],
    ],
  },
  KIND_EXERCISES: {
    label: "Exercises and their texts",
    needs: 1,
    roles: [EXERCISE_ID, ["text", "Text", /^(question )?text$/], ["url", "Link", /^(url|link)$/]],
  },
  KIND_CONCEPTS: {
    label: "Concepts, in place of the course's",
    needs: 1,
    roles: [
      CONCEPT,
      ["name", "Name", /^name$/],
      ["parent_id", "Chapter's id", /^(parent|chapter)( id)?$/],
      ["description", "Description", /^description$/],
    ],
  },
  KIND_WIDE_RESPONSES: {
    label: "Answers: a gradebook, with a row for each student",
    needs: 0,
    roles: [STUDENT, NAME, TIME],
  },
};

export type Kind = keyof typeof KINDS;

const NO_EXERCISE =
  /\b(total|sum|average|avg|mean|overall|final|grade|percent(age)?|rank|class|group|section|year|age|gender|sex|absences?|attendance|phone)\b|%/;
const FULL_MARKS =
  /(?:\/|out of|[([](?:\/|out of|max\.?:?)?)\s*(\d+(?:[.,]\d+)?)\s*(?:p|pts?\.?|points?|marks?)?[)\]]?$/i;
// The server reads such a row itself.
const ROW_OF_FULL_MARKS =
  /^\s*(points possible|max(imum)?( (score|points|marks))?|out of|full (score|marks))\s*$/i;

const wordsOf = ({ heading = "" }: ColumnPreviewJson): string =>
  heading
    .toLowerCase()
    .replace(/[\s_.-]+/g, " ")
    .trim();

export function guessKind({ columns = [] }: PreviewFileResponseJson): Kind {
  const has = ([, , headings]: Role): boolean =>
    columns.some((column) => headings.test(wordsOf(column)));
  const fits = ([kind, { needs, roles }]: [string, (typeof KINDS)[Kind]]): boolean =>
    roles.slice(0, needs).every(has) && (kind.endsWith("RESPONSES") || !has(STUDENT));
  return Object.entries(KINDS).find(fits)?.[0] as Kind;
}

function guessExercise(column: ColumnPreviewJson, hasRowOfFullMarks: boolean): Use {
  const isMostlyNumbers = toNumber(column.numberCount) > toNumber(column.textCount);
  const saysItsOwn = column.cells?.some((cell) => /^\s*[\d.,]+\s*(%|\/\s*[\d.,]+)\s*$/.test(cell));
  if (!column.heading || NO_EXERCISE.test(wordsOf(column)) || !(isMostlyNumbers || saysItsOwn))
    return { role: LEFT_OUT, fullMarks: "" };
  const inHeading = column.heading.match(FULL_MARKS)?.[1]?.replace(",", ".");
  const highest = toNumber(column.highest);
  if (inHeading && Number(inHeading) >= highest) return { role: EXERCISE, fullMarks: inHeading };
  if (hasRowOfFullMarks || !isMostlyNumbers) return { role: EXERCISE, fullMarks: "" };
  return {
    role: EXERCISE,
    fullMarks: `${Math.max(1, Math.ceil(highest))}`,
    isGuessed: highest !== 1,
  };
}

export function guessUses(kind: Kind, { columns = [] }: PreviewFileResponseJson): Use[] {
  const isSheet = kind === "KIND_WIDE_RESPONSES";
  const hasRowOfFullMarks = columns.some(({ cells = [] }) =>
    cells.some((cell) => ROW_OF_FULL_MARKS.test(cell)),
  );
  const taken = new Set<string>();
  const uses = columns.map((column): Use => {
    const [role] = KINDS[kind].roles.find(([, , headings]) => headings.test(wordsOf(column))) ?? [];
    // A name may be in two columns. Any other column that is not guessed is read by its own heading.
    if (!role)
      return isSheet ? guessExercise(column, hasRowOfFullMarks) : { role: "", fullMarks: "" };
    const isRepeat = taken.has(role) && role !== NAME[0];
    taken.add(role);
    return { role: isRepeat ? LEFT_OUT : role, fullMarks: "" };
  });
  if (!isSheet || taken.has(STUDENT[0])) return uses;
  // Without a column of ids, the names or else the first column serve as such.
  const names = uses.filter(({ role }) => role === NAME[0]);
  for (const use of names.length > 0
    ? names
    : uses.slice(0, columns[0]?.textCount || !columns[0]?.heading ? 1 : 0))
    use.role = STUDENT[0];
  return uses;
}
