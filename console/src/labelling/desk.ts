import { ApiError, isConflict } from "../api.ts";
import type { ConceptTree } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { plural } from "../format.ts";
import { exerciseLink, exerciseName, exerciseText } from "../text/exercises.ts";
import { type Child, h } from "../ui/dom.ts";
import { Actions, emptyState, notice, Region } from "../ui/states.ts";
import { button, muted } from "../ui/widgets.ts";
import { type Bindings, bindKeys, keyHints } from "./keys.ts";
import { Picker } from "./picker.ts";
import type { Queue } from "./queues.ts";
import { type Item, labelsOf, type Session } from "./session.ts";

function exerciseView({ exerciseId, exercise, reason }: Item): Child {
  return [
    h(
      "div",
      { class: "title-row" },
      h("div", {}, h("h2", {}, exerciseName(exerciseId)), muted(reason)),
      h(
        "div",
        { class: "controls muted" },
        plural(exercise.answerCount, "answer"),
        exerciseLink(exercise),
      ),
    ),
    exerciseText(exercise, "full") ??
      h(
        "p",
        { class: "exercise-text full muted" },
        "This exercise has no text. Look it up by its id, or import the exercises' texts.",
      ),
  ];
}

function conflictOver(item: Item | undefined, tree: ConceptTree): ApiError {
  const sentences = ["Somebody else has changed this exercise, so nothing was stored."];
  if (item) {
    const { given, ruledOut } = labelsOf(item.exercise);
    sentences.push(
      given.length > 0 ? `Its labels are now: ${tree.names(given)}.` : "It now has no labels.",
    );
    if (ruledOut.length > 0) sentences.push(`Ruled out: ${tree.names(ruledOut)}.`);
  }
  return new ApiError("aborted", sentences.join(" "));
}

// The second half of a double click would decide on an exercise that nobody has read.
function firstClickOnly(decide: () => void): (click: MouseEvent) => void {
  return (click) => {
    if (click.detail <= 1) decide();
  };
}

// One exercise at a time, with the keys and buttons that decide on it.
export class Desk {
  readonly element: HTMLElement;
  readonly #session: Session;
  readonly #queue: Queue;
  readonly #tree: ConceptTree;
  readonly #onDecision: () => void;
  readonly #picker: Picker;
  readonly #exercise = new Region();
  readonly #actions = new Actions();
  #item: Item | undefined;
  #waitingUndos = 0;

  constructor(context: Context, session: Session, queue: Queue, onDecision: () => void) {
    this.#session = session;
    this.#queue = queue;
    this.#tree = context.tree;
    this.#onDecision = onDecision;
    this.#picker = new Picker(context.tree, context.mayWrite);
    this.#exercise.element.ariaLive = "polite";
    const { search, list, remark } = this.#picker;
    this.element = h(
      "section",
      { class: "card desk idle", "aria-label": "Exercise" },
      this.#exercise.element,
      h(
        "div",
        { class: "picker" },
        h("div", { class: "search" }, search, h("kbd", { "aria-hidden": "true" }, "/")),
        list,
        remark,
      ),
      this.#actions.element,
      context.mayWrite ? this.#decisionButtons() : this.#readersButtons(),
    );
    this.#bindKeys(context);
    this.#exercise.show((isLatest) => this.#readCurrent(isLatest));
  }

  #decisionButtons(): Child {
    return [
      h(
        "div",
        { class: "decisions" },
        button(
          "Accept",
          firstClickOnly(() => this.#accept()),
          { primary: true, key: "Enter" },
        ),
        button(
          "Rule out",
          firstClickOnly(() => this.#ruleOut()),
          { key: "X" },
        ),
        button("Skip", () => this.#skip(), { key: "S" }),
        button("Undo", () => this.#undo(), { key: "U" }),
      ),
      keyHints([
        ["↑ ↓", "move"],
        ["1–9", "accept that concept"],
        ["Space", "tick several"],
        ["Shift Enter", "tick a search result"],
      ]),
    ];
  }

  #readersButtons(): Child {
    return [
      notice(
        "plain",
        "Your token may only read. To label, sign in with one that has the role write.",
      ),
      h(
        "div",
        { class: "decisions" },
        button("Skip", () => this.#skip(), { key: "S" }),
      ),
    ];
  }

  #bindKeys({ mayWrite, signal }: Context): void {
    const picker = this.#picker;
    const everywhere: Bindings = {
      ArrowDown: () => picker.move(1),
      ArrowUp: () => picker.move(-1),
      Escape: () => picker.endSearch(),
      ...(mayWrite && { Enter: () => this.#accept(), "Shift+Enter": () => picker.toggle() }),
    };
    const onPage: Bindings = {
      ...everywhere,
      "/": () => picker.startSearch(),
      s: () => this.#skip(),
      PageDown: () => this.#scrollText(1),
      PageUp: () => this.#scrollText(-1),
    };
    if (mayWrite) {
      Object.assign(onPage, {
        " ": () => picker.toggle(),
        x: () => this.#ruleOut(),
        u: () => this.#undo(),
      });
      for (let digit = 1; digit <= 9; digit++) {
        onPage[digit] = () => this.#acceptWithTicked(picker.conceptAt(digit - 1));
      }
    }
    bindKeys(onPage, everywhere, signal);
  }

  #scrollText(pages: number): void {
    const text = this.element.querySelector(".exercise-text");
    const scroller =
      text && text.scrollHeight > text.clientHeight ? text : document.documentElement;
    scroller.scrollBy(0, 0.8 * pages * scroller.clientHeight);
  }

  #accept(): void {
    const { ticked, isSearching } = this.#picker;
    const [firstTicked] = ticked;
    this.#acceptWithTicked(isSearching || !firstTicked ? this.#picker.conceptAt() : firstTicked);
  }

  #acceptWithTicked(conceptId: string | undefined): void {
    const item = this.#item;
    if (!item || !conceptId) return;
    this.#decide(() =>
      this.#session.accept(item, [...new Set([...this.#picker.ticked, conceptId])]),
    );
  }

  #ruleOut(): void {
    const [item, conceptId] = [this.#item, this.#picker.conceptAt()];
    if (!item || !conceptId) return;
    this.#decide(async () => {
      await this.#session.ruleOut(item, conceptId);
      this.#picker.ticked.delete(conceptId);
    });
  }

  #skip(): void {
    const item = this.#item;
    if (item) this.#decide(() => this.#session.skip(item));
  }

  // A slip is often noticed before its label is stored, so an undo waits for its turn.
  #undo(): void {
    if (this.#actions.isBusy) this.#waitingUndos++;
    else this.#decide(() => this.#session.undo());
  }

  #decide(decision: () => void | Promise<void>): void {
    this.#actions.run(async () => {
      this.#picker.list.focus({ preventScroll: true });
      this.#waitingUndos = 0;
      await this.#apply(decision);
      for (; this.#waitingUndos > 0; this.#waitingUndos--) {
        await this.#apply(() => this.#session.undo());
      }
    });
  }

  async #apply(decision: () => void | Promise<void>): Promise<void> {
    try {
      await decision();
    } catch (error) {
      if (!isConflict(error)) throw error;
      await this.#showOutcome();
      throw conflictOver(this.#item, this.#tree);
    }
    await this.#showOutcome();
  }

  async #showOutcome(): Promise<void> {
    this.#onDecision();
    await this.#exercise.refresh((isLatest) => this.#readCurrent(isLatest));
  }

  // Only the latest read is shown, so only that may choose what the keys decide on.
  async #readCurrent(isLatest: () => boolean): Promise<Child> {
    const previous = this.#item;
    this.#item = undefined;
    const item = await this.#session.current().catch((error: unknown) => {
      if (isLatest()) this.element.classList.add("idle");
      throw error;
    });
    if (!isLatest()) return undefined;
    this.#item = item;
    this.element.classList.toggle("idle", !item);
    if (!item) return emptyState(...this.#queue.whenEmpty);
    if (item.exerciseId !== previous?.exerciseId) this.#picker.ticked.clear();
    this.#picker.offer(item);
    // On a small screen, the buttons are far below the start of the next exercise.
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
    return exerciseView(item);
  }
}
