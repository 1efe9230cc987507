// Keeps the open screen in step with the server.

import { noteContact, showFailure } from "./banner.ts";
import { type Child, fill } from "./dom.ts";
import { Region } from "./states.ts";

const IDLE_POLL_MS = 3000;
const BUSY_POLL_MS = 500;

// What a screen reads before its views do.
interface Source {
  read(): Promise<void>;
  // While there is one, the server is asked more often.
  readonly openJob?: unknown;
}

const views = new Set<{ follow(isForced: boolean): Promise<void> }>();
let source: Source | undefined;
let timer = 0;

// Reads again what has changed, or if that is forced, everything.
export async function catchUp(isForced = true): Promise<void> {
  const followed = source;
  clearTimeout(timer);
  try {
    if (isForced || !document.hidden) {
      await followed?.read();
      noteContact();
      const work = Promise.all([...views].map((view) => view.follow(isForced)));
      if (isForced) await work;
    }
  } catch (error) {
    if (source === followed) showFailure(error);
  }
  if (source === followed) schedule();
}

function schedule(): void {
  clearTimeout(timer);
  if (source)
    timer = setTimeout(() => catchUp(false), source.openJob ? BUSY_POLL_MS : IDLE_POLL_MS);
}

export function followServer(followed: Source | undefined): void {
  source = followed;
  schedule();
}

export function onCatchUp(signal: AbortSignal, follow: (isForced: boolean) => Promise<void>): void {
  if (signal.aborted) return;
  const view = { follow };
  views.add(view);
  signal.addEventListener("abort", () => views.delete(view));
}

interface Sight<Data> {
  // Plain data, which are drawn again only if they have changed.
  load: () => Data | Promise<Data>;
  draw: (data: Data) => Child;
  // If given, the data are read again only when this changes, or while they are catching up.
  stamp?: () => string;
}

// A part of the page that shows what the server has now.
export class Live<Data> {
  readonly #region = new Region();
  readonly element = this.#region.element;
  readonly #sight: Sight<Data>;
  #drawn = "";
  #stamp: string | undefined;
  #reads = 0;
  #isFollowing = false;

  constructor(signal: AbortSignal, sight: Sight<Data>) {
    this.#sight = sight;
    onCatchUp(signal, (isForced) => this.#follow(isForced));
    this.#region.show(() => this.#read().then(sight.draw));
  }

  // For when the user has asked for something else.
  readonly refresh = (): Promise<void> =>
    this.#region.refresh(() => this.#read().then(this.#sight.draw));

  async #read(): Promise<Data> {
    const [read, stamp] = [++this.#reads, this.#sight.stamp?.()];
    const data = await this.#sight.load();
    if (read === this.#reads) {
      this.#drawn = JSON.stringify(data);
      this.#stamp = this.#drawn?.includes('"catchingUp":true') ? undefined : stamp;
    }
    return data;
  }

  async #follow(isForced: boolean): Promise<void> {
    const region = this.#region;
    if (region.error || (isForced && region.isLoading)) return this.refresh();
    const isCurrent = this.#stamp !== undefined && this.#stamp === this.#sight.stamp?.();
    if (!isForced && (isCurrent || this.#isFollowing || region.isLoading)) return;
    const [drawn, read] = [this.#drawn, this.#reads + 1];
    this.#isFollowing = true;
    try {
      const data = await this.#read();
      if (read === this.#reads && drawn !== this.#drawn) fill(this.element, this.#sight.draw(data));
    } catch {
      // What is shown may be out of date, so the failure takes its place if it comes again.
      await this.refresh();
    } finally {
      this.#isFollowing = false;
    }
  }
}
