// The last step of an upload: the exercises' concepts, the class, and the import itself.
import type { ImportFileRequestJson, ImportFileResponseJson } from "proto/import_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { undoButton } from "../course/imports.ts";
import { startTraining, trainingStatus } from "../course/training.ts";
import { plural } from "../format.ts";
import { inPlainWords } from "../plain_words.ts";
import { courseLink } from "../routes.ts";
import { addConcepts } from "../settings/concepts.ts";
import { findGroup } from "../settings/groups.ts";
import { type Child, h } from "../ui/dom.ts";
import { field, linesOf } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import { problem } from "../ui/states.ts";
import { button, card, linkButton, muted, notice } from "../ui/widgets.ts";

const MAX_TYPED_EXERCISES = 200;
const MAX_CLASS_SIZE = 300;

// A class's second quiz must not make a second class.
async function proposeClass(
  courseId: string,
  fileName: string,
  studentIds: string[] = [],
): Promise<string> {
  const [studentId] = studentIds;
  if (!studentId || studentIds.length > MAX_CLASS_SIZE) return "";
  const { groups } = await call("GroupService/ListGroups", { courseId, studentId, pageSize: 1 });
  return groups ? "" : fileName.replace(/\.\w+$/, "");
}

// What the user adds to a file of answers. It outlasts a change of the layout.
export class Additions {
  readonly #concepts = new Map<string, string>();
  #className: string | undefined;
  #exerciseIds: string[] = [];

  async view(
    { courseId, tree }: Context,
    fileName: string,
    { exerciseIds = [], studentIds }: ImportFileResponseJson,
  ): Promise<Child> {
    this.#exerciseIds = exerciseIds.length <= MAX_TYPED_EXERCISES ? exerciseIds : [];
    this.#className ??= await proposeClass(courseId, fileName, studentIds);
    const suggestions = h("datalist", { id: "typed-concepts" });
    const suggest = (): void => {
      const names = new Set([
        ...tree.leaves.map(({ name }) => name),
        ...this.#typed().flatMap(([, names]) => names),
      ]);
      suggestions.replaceChildren(...[...names].map((value) => h("option", { value })));
    };
    const conceptField = (id: string): Child => {
      const entry = field({ name: id, label: id, value: this.#concepts.get(id) });
      const input = entry.querySelector("input") as HTMLInputElement;
      input.setAttribute("list", suggestions.id);
      input.addEventListener("input", () => this.#concepts.set(id, input.value));
      input.addEventListener("focus", suggest);
      return entry;
    };
    const className = field({
      name: "class",
      label: "Class",
      value: this.#className,
      hint: "The students are added to a group of this name. Leave it empty for none.",
    });
    className.addEventListener("input", ({ target }) => {
      this.#className = (target as HTMLInputElement).value.trim();
    });
    const otherwise =
      tree.leaves.length > 0
        ? "An empty one keeps its labels."
        : "If you leave all empty, each student gets one overall figure, and you can add concepts later.";
    return [
      studentIds && className,
      this.#exerciseIds.length > 0
        ? [
            h("h3", {}, "What does each exercise test?"),
            muted(
              `Type a concept such as Fractions, or several with a semicolon between them. A few for each concept are enough, and cogd infers the rest. ${otherwise}`,
            ),
            h("div", { class: "entries" }, this.#exerciseIds.map(conceptField), suggestions),
          ]
        : tree.leaves.length === 0 &&
          muted(
            "Each student gets one overall figure, until you upload labels or add concepts under Settings.",
          ),
    ];
  }

  #typed(): [exerciseId: string, names: string[]][] {
    return this.#exerciseIds
      .map((id): [string, string[]] => [id, linesOf(this.#concepts.get(id), /;/)])
      .filter(([, names]) => names.length > 0);
  }

  // These belong to the import, so that undoing it takes them back.
  async storeLabels({ courseId }: Context, importId: string | undefined): Promise<void> {
    const typed = this.#typed();
    const { concepts } = await call("CourseService/GetConceptTree", { courseId });
    if (typed.length === 0 && concepts) return;
    const tree = await addConcepts(
      courseId,
      typed.flatMap(([, names]) => names),
      { importId },
    );
    const updates = typed.map(([exerciseId, names]) => ({
      exerciseId,
      labels: { conceptIds: names.map((name) => tree.find(name)?.id ?? name) },
    }));
    await call("ExerciseService/UpdateLabels", { courseId, updates, importId });
  }

  async storeClass(
    { courseId }: Context,
    studentIds: string[] | undefined,
  ): Promise<StoredClass | undefined> {
    if (!this.#className || !studentIds) return undefined;
    const earlier = await findGroup(courseId, this.#className);
    const groupId = earlier?.groupId ?? this.#className;
    await call("GroupService/UpdateGroup", { courseId, groupId, addedStudentIds: studentIds });
    return { groupId, isNew: !earlier };
  }
}

interface StoredClass {
  groupId: string;
  isNew: boolean;
}

export interface Stored {
  reply: ImportFileResponseJson;
  source: string | undefined;
  group?: StoredClass;
  // Of a step after the import, which stays all the same.
  failure?: unknown;
}

export async function store(
  context: Context,
  request: ImportFileRequestJson,
  additions: Additions | undefined,
): Promise<Stored> {
  const reply = await call("ImportService/ImportFile", request);
  const stored: Stored = { reply, source: request.file?.name };
  try {
    await additions?.storeLabels(context, reply.importId);
    stored.group = await additions?.storeClass(context, reply.studentIds);
    if (reply.acceptedCount || context.course.responseCount) await startTraining(context, true);
  } catch (error) {
    stored.failure = error;
  }
  return stored;
}

export const warningsOf = ({ warnings = [] }: ImportFileResponseJson): Child =>
  warnings.map((text) => notice("warn", inPlainWords(text)));

export function storedCard(
  context: Context,
  { reply, source, group, failure }: Stored,
  startAgain: () => void,
): Child {
  const { courseId } = context;
  const { importId, acceptedCount, duplicateCount, rejectedCount, itemCount, studentIds } = reply;
  const counts = [
    acceptedCount || duplicateCount || studentIds
      ? plural(acceptedCount, "new answer")
      : plural(itemCount, "item"),
    duplicateCount && `${plural(duplicateCount, "answer")} that the course already had`,
    rejectedCount && `${plural(rejectedCount, "faulty answer")}, left out`,
  ];
  const undo = undoButton(courseId, { importId, source }, async () => {
    if (group?.isNew) await call("GroupService/DeleteGroup", { courseId, groupId: group.groupId });
    startAgain();
  });
  const next = new Live(context.signal, {
    load: () => ({
      isTraining: Boolean(context.openJob),
      hasAnswers: Boolean(context.course.responseCount),
    }),
    draw: ({ isTraining, hasAnswers }) =>
      isTraining
        ? muted("cogd is training on the answers.")
        : hasAnswers &&
          h(
            "p",
            {},
            linkButton("See the diagnosis", courseLink(courseId, "group", group?.groupId ?? "")),
          ),
  });
  return card(
    {
      title: `${source} is stored`,
      subtitle: `It has ${counts.filter(Boolean).join(", and ")}.`,
      controls: [undo, button("Upload another file", startAgain)],
    },
    failure !== undefined && problem(failure),
    trainingStatus(context),
    next.element,
  );
}
