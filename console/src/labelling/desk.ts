import { ApiError, isConflict } from "../api.ts";
import type { ConceptTree } from "../concept_tree.ts";
import type { Context } from "../context.ts";
import { labelsOf } from "../exercises/changes.ts";
import { plural } from "../format.ts";
import { sceneOf } from "../reading.ts";
import { exerciseName, type Scene } from "../scene.ts";
import { exerciseLink, exerciseText } from "../text/exercises.ts";
import { act, isUnderWay } from "../ui/actions.ts";
import { showStatus } from "../ui/banner.ts";
import { type Child, h } from "../ui/dom.ts";
import { Region } from "../ui/states.ts";
import { button, emptyState, muted, notice } from "../ui/widgets.ts";
import { type Bindings, bindKeys, keyHints } from "./keys.ts";
import { Picker } from "./picker.ts";
import { SUSPECTS } from "./queues.ts";
import type { Item, Session } from "./session.ts";

const SAVING = "Saving";
const RENEWAL_MS = 20_000;

function exerciseView(scene: Scene, { exerciseId, exercise, reason }: Item): Child {
  return [
    h(
      "div",
      { class: "title-row" },
      h("div", {}, h("h2", {}, exerciseName(exerciseId, scene)), muted(reason)),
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
        "This exercise has no text. Look it up by its id, or upload the exercises' texts.",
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

// One exercise at a time, with the keys and buttons that decide on it.
export class Desk {
  readonly element: HTMLElement;
  readonly #session: Session;
  readonly #context: Context;
  readonly #onDecision: () => void;
  readonly #picker: Picker;
  readonly #exercise = new Region();
  #item: Item | undefined;
  #waitingUndos = 0;

  constructor(context: Context, session: Session, onDecision: () => void) {
    this.#session = session;
    this.#context = context;
    this.#onDecision = onDecision;
    this.#picker = new Picker(context.tree, context.mayWrite);
    this.#exercise.element.ariaLive = "polite";
    const { search, list, remark, effect } = this.#picker;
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
        effect,
      ),
      context.mayWrite ? this.#decisionButtons() : this.#readersButtons(),
    );
    this.#bindKeys(context);
    // A reservation that fails ends by itself, and the labels are safe without one.
    const renewal = setInterval(() => session.reserve().catch(() => false), RENEWAL_MS);
    context.signal.addEventListener("abort", () => clearInterval(renewal));
    this.#exercise.show((isLatest) => this.#readCurrent(isLatest));
  }

  #decisionButtons(): Child {
    return [
      h(
        "div",
        { class: "decisions" },
        button("Accept", () => this.#accept(this.#picker.selection), {
          primary: true,
          key: "Enter",
        }),
        this.#session.queue === SUSPECTS &&
          button("Keep", () => this.#check(), { key: "K", name: "Keep, and mark as checked" }),
        button("Rule out", () => this.#ruleOut(), { key: "X" }),
        button("Skip", () => this.#skip(), { key: "S", repeatable: true }),
        button("Undo", () => this.#undo(), { key: "U", repeatable: true }),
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
      ...(mayWrite && {
        Enter: () => this.#accept(picker.selection),
        "Shift+Enter": () => picker.toggle(),
      }),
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
        ...(this.#session.queue === SUSPECTS && { k: () => this.#check() }),
      });
      for (let digit = 1; digit <= 9; digit++) {
        onPage[digit] = () => {
          const conceptId = picker.conceptAt(digit - 1);
          if (conceptId) this.#accept([...new Set([...picker.ticked, conceptId])]);
        };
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

  #accept(conceptIds: string[]): void {
    if (conceptIds.length > 0) this.#decideOn((item) => this.#session.accept(item, conceptIds));
  }

  #check(): void {
    this.#decideOn((item) => this.#session.check(item));
  }

  #ruleOut(): void {
    const conceptId = this.#picker.conceptAt();
    if (!conceptId) return;
    this.#decideOn(async (item) => {
      await this.#session.ruleOut(item, conceptId);
      this.#picker.ticked.delete(conceptId);
    });
  }

  #skip(): void {
    this.#decideOn((item) => this.#session.skip(item));
  }

  #decideOn(decision: (item: Item) => void | Promise<void>): void {
    const item = this.#item;
    if (isUnderWay(SAVING))
      showStatus("The last decision is still being saved, so that key was ignored.");
    else if (item) this.#decide(() => decision(item));
  }

  focus(): void {
    this.#picker.list.focus({ preventScroll: true });
  }

  // A slip is often noticed before its label is stored, so an undo waits for its turn.
  #undo(): void {
    if (isUnderWay(SAVING)) this.#waitingUndos++;
    else this.#decide(() => this.#session.undo());
  }

  #decide(decision: () => void | Promise<void>): void {
    act(SAVING, async () => {
      this.focus();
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
      throw conflictOver(this.#item, this.#context.tree);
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
    if (!item) return emptyState(...this.#session.queue.whenEmpty);
    this.#picker.offer(item, item.exerciseId !== previous?.exerciseId);
    // On a small screen, the buttons are far below the start of the next exercise.
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
    return exerciseView(sceneOf(this.#context), item);
  }
}
