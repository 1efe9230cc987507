import type { ConceptJson } from "proto/course_pb";
import { ApiError, call } from "../api.ts";
import { type Concept, ConceptTree } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { courseLink, withChoices } from "../routes.ts";
import { actionButton, askingButton } from "../ui/actions.ts";
import { type Child, h } from "../ui/dom.ts";
import { type Field, linesOf } from "../ui/fields.ts";
import { Live } from "../ui/live.ts";
import { card, emptyState, row, rows } from "../ui/widgets.ts";

const ONLY_CONCEPT = { conceptId: "overall", name: "Overall" };

// The server replaces the whole tree, so a change is made to the tree as it is now.
async function changeTree(
  courseId: string,
  change: (concepts: ConceptJson[]) => ConceptJson[],
  importId?: string,
): Promise<ConceptTree> {
  const concepts = change(
    (await call("CourseService/GetConceptTree", { courseId })).concepts ?? [],
  );
  await call("CourseService/UpdateConceptTree", { courseId, concepts, importId });
  return new ConceptTree(concepts);
}

// Adds those of the names that the course lacks. Without any concept, it gets one for everything.
export function addConcepts(
  courseId: string,
  names: string[],
  { parentId = "", importId = "0" } = {},
): Promise<ConceptTree> {
  const add = (stored: ConceptJson[]): ConceptJson[] => {
    const isStandIn =
      stored.length === 1 && stored[0]?.conceptId === ONLY_CONCEPT.conceptId && !parentId;
    const concepts = isStandIn && names.length > 0 ? [] : stored;
    for (const name of names) {
      if (!new ConceptTree(concepts).find(name)) concepts.push({ conceptId: name, name, parentId });
    }
    return concepts.length > 0 ? concepts : [ONLY_CONCEPT];
  };
  return changeTree(courseId, add, importId);
}

function chapterField(tree: ConceptTree, own?: Concept): Field {
  const possible = tree.concepts.filter(
    (each) => each !== own && !(own && each.chapters.includes(own)),
  );
  return {
    name: "parentId",
    label: "Inside",
    options: [["", "Nothing"], ...tree.options(possible)],
    value: own?.chapters.at(-1)?.id,
    hint: "A concept that holds others is a chapter, and cannot be a label.",
  };
}

function addButton(context: Context): Child {
  const names: Field = {
    name: "names",
    label: "Names",
    type: "lines",
    required: true,
    hint: "One on each line.",
  };
  return askingButton(
    "Add concepts",
    { title: "Add concepts", fields: [names, chapterField(context.tree)], verb: "Add" },
    ({ names, parentId }) => addConcepts(context.courseId, linesOf(names), { parentId }),
    { primary: true },
  );
}

function conceptRow({ courseId, tree, mayWrite }: Context, concept: Concept): Child {
  const { id, name, description, chapters, isLeaf } = concept;
  const replace = (replacements: ConceptJson[]): Promise<unknown> =>
    changeTree(courseId, (concepts) => {
      const now = new ConceptTree(concepts).concepts.find((each) => each.id === id);
      if (
        now?.name !== name ||
        now.description !== description ||
        now.chapters.at(-1)?.id !== chapters.at(-1)?.id
      ) {
        throw new ApiError("aborted", "This concept has changed meanwhile.");
      }
      return concepts.flatMap((each) => (each.conceptId === id ? replacements : each));
    });
  const fields: Field[] = [
    { name: "name", label: "Name", value: name, required: true },
    {
      name: "description",
      label: "Description",
      type: "lines",
      value: description,
      hint: "It helps to infer labels from the exercises' texts.",
    },
    chapterField(tree, concept),
  ];
  const text = "Its prerequisites go with it. A concept that labels an exercise cannot be deleted.";
  const link = h(
    "a",
    { href: withChoices(courseLink(courseId, "exercises"), { concept: id }) },
    name,
  );
  const element = row(
    [h(isLeaf ? "span" : "strong", {}, link), description && h("small", {}, description)],
    mayWrite && [
      isLeaf &&
        askingButton(
          "Delete",
          { title: `Delete ${name}?`, text, verb: "Delete", isHardToUndo: true },
          () => replace([]),
          { name: `Delete ${name}` },
        ),
      askingButton(
        "Edit",
        { title: "Edit the concept", fields, verb: "Save" },
        ({ name, description, parentId }) =>
          replace([{ conceptId: id, name, description, parentId }]),
        { name: `Edit ${name}` },
      ),
    ],
  );
  element.style.setProperty("--depth", `${chapters.length}`);
  return element;
}

export function conceptsCard(context: Context): Child {
  const { courseId, mayWrite } = context;
  const draw = (concepts: Concept[]): Child => {
    const only =
      mayWrite && actionButton("Go on with one concept", () => addConcepts(courseId, []));
    return card(
      {
        title: "Concepts",
        subtitle: "What the exercises test. Students are diagnosed in each.",
        controls: mayWrite && addButton(context),
      },
      concepts.length > 0
        ? rows(concepts.map((concept) => conceptRow(context, concept)))
        : emptyState("No concepts yet", "With only one, each student gets a single figure.", only),
    );
  };
  return new Live(context.signal, { load: () => context.tree.concepts, draw }).element;
}
