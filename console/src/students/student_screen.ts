import type { ConceptProficiencyJson } from "proto/diagnosis_pb";
import { call } from "../api.ts";
import type { Context } from "../context.ts";
import { toNumber } from "../format.ts";
import { courseLink } from "../routes.ts";
import { type Child, h } from "../ui/dom.ts";
import { emptyState, Region } from "../ui/states.ts";
import { card, heading, linkButton, select } from "../ui/widgets.ts";
import { conceptDetail } from "./concept_detail.ts";
import { conceptList } from "./concept_list.ts";
import { learnNext, reviewNext } from "./next_steps.ts";

function mostAnsweredLeaf({ tree }: Context, concepts: ConceptProficiencyJson[]): string {
  const leaves = concepts.filter((entry) => tree.get(entry.conceptId).isLeaf);
  return leaves.sort((a, b) => toNumber(b.answers) - toNumber(a.answers))[0]?.conceptId ?? "";
}

export async function studentScreen(
  context: Context,
  studentId: string,
  firstConceptId?: string,
): Promise<Child> {
  const { courseId, tree } = context;
  let chosenId = firstConceptId;

  async function diagnosis(asOfTime?: string): Promise<Child> {
    const request = { courseId, studentId, asOfTime };
    const { concepts = [], unknownStudent } =
      (await call("DiagnosisService/Diagnose", request)).student ?? {};
    if (unknownStudent && context.access.studentId) {
      return emptyState("You have no answers here yet", "Come back after your first exercises.");
    }
    if (unknownStudent) {
      const back = linkButton("See all students", courseLink(courseId, "group"));
      return emptyState(
        "This student has no responses",
        "Check the id, which must match exactly.",
        back,
      );
    }
    const firstId = chosenId ?? mostAnsweredLeaf(context, concepts);
    const detail = new Region(() => conceptDetail(context, request, firstId));
    const list = conceptList(tree, concepts, firstId, (conceptId) => {
      chosenId = conceptId;
      history.replaceState(null, "", courseLink(courseId, "student", studentId, conceptId));
      detail.refresh(() => conceptDetail(context, request, conceptId));
    });
    const subtitle = "Exercises, with the score to expect.";
    return [
      h(
        "div",
        { class: "student" },
        card(
          { title: "Concepts", subtitle: "Choose one to see its growth and its reasons." },
          list,
        ),
        detail.element,
      ),
      h(
        "div",
        { class: "pair" },
        card({ title: "Learn next", subtitle }, new Region(() => learnNext(request)).element),
        card(
          { title: "Review next", subtitle },
          new Region(() => reviewNext(context, request)).element,
        ),
      ),
    ];
  }

  const { groups = [] } = await call("GroupService/ListGroups", { courseId, studentId });
  const region = new Region(() => diagnosis());
  const links = groups.map(({ groupId = "", name }) =>
    h("a", { href: courseLink(courseId, "group", groupId) }, name ?? groupId),
  );
  const time = select(
    "As of",
    [
      ["last", "The last answer"],
      ["now", "Today"],
    ],
    "last",
    (choice) =>
      region.refresh(() => diagnosis(choice === "now" ? new Date().toISOString() : undefined)),
  );
  return [
    heading(studentId, links.length > 0 && h("span", { class: "inline links" }, links), time),
    region.element,
  ];
}
