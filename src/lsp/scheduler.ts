import { setTimeout as sleep } from 'node:timers/promises';
import type { Steps } from '../engine/check-file.ts';
import { importersOf } from '../project/import-graph.ts';
import { Review, type ReviewOptions, type Verdict } from './review.ts';
import type { Workspace } from './workspace.ts';

/** Milliseconds without an edit before the files that import the edited one are analysed. */
export const PAUSE = 150;
/** Milliseconds of work between two looks at the editor's messages. */
const SLICE = 8;

export interface OpenFile {
  readonly path: string;
  readonly uri: string;
  /** Undefined until it is analysed, and for a file that `check` does not report on. */
  verdict: Verdict | undefined;
}

interface Entry extends OpenFile {
  review: Review;
  isEdited: boolean;
  isSettled: boolean;
  waiting: (() => void)[];
}

interface Listener {
  onVerdict(file: OpenFile, isSettled: boolean): void;
  onError(error: unknown): void;
}

/** Decides what is analysed when. Each change drops the work in hand, so no verdict is of older text than the editor's. */
export class Scheduler {
  /** By URI. The last edited comes last. */
  private readonly entries = new Map<string, Entry>();
  private round = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly options: ReviewOptions,
    private readonly listener: Listener,
  ) {}

  get(uri: string): OpenFile | undefined {
    return this.entries.get(uri);
  }

  open(uri: string, path: string): void {
    const review = new Review(this.options);
    this.entries.set(uri, { uri, path, review, verdict: undefined, isEdited: false, isSettled: false, waiting: [] });
    this.restart();
  }

  edit(uri: string): void {
    const entry = this.entries.get(uri);
    if (!entry) return;
    entry.isEdited = true;
    this.entries.delete(uri);
    this.entries.set(uri, entry);
    this.restart();
  }

  close(uri: string): void {
    for (const resume of this.entries.get(uri)?.waiting ?? []) resume();
    this.entries.delete(uri);
    this.restart();
  }

  restart(): void {
    for (const entry of this.entries.values()) entry.isSettled = false;
    void this.run(++this.round);
  }

  /** Resolves when the file's verdict is what `check` would say of the present text, or when the file is closed. */
  async settled(uri: string): Promise<Verdict | undefined> {
    const entry = this.entries.get(uri);
    if (entry && !entry.isSettled) await new Promise<void>((resume) => entry.waiting.push(resume));
    return this.entries.get(uri)?.verdict;
  }

  private async run(round: number): Promise<void> {
    let rested = 0;
    for (const steps = this.steps(); ; ) {
      // The first rest lets edits that are already on their way be taken together.
      if (performance.now() - rested > SLICE) {
        await sleep(1);
        rested = performance.now();
      }
      if (round !== this.round) return;
      const { done, value } = steps.next();
      if (done) return;
      if (value) await sleep(value);
    }
  }

  /** A number asks for a rest of that length. */
  private *steps(): Generator<number | undefined> {
    const edited = [...this.entries.values()].filter(({ isEdited }) => isEdited).toReversed();
    for (const entry of edited) {
      entry.isEdited = false;
      this.glance(entry);
      yield;
    }
    if (edited.length > 0) yield PAUSE;
    for (const entry of this.inOrder()) {
      for (const _ of this.settle(entry)) yield;
      yield;
    }
  }

  private glance(entry: Entry): void {
    try {
      const subject = this.workspace.subjectAt(entry.path);
      const verdict = subject && entry.review.glance(subject);
      if (!verdict) return;
      entry.verdict = verdict;
      this.listener.onVerdict(entry, false);
    } catch (error) {
      this.listener.onError(error);
    }
  }

  private *settle(entry: Entry): Steps<void> {
    try {
      const subject = this.workspace.subjectAt(entry.path);
      entry.verdict = subject && (yield* entry.review.settle(subject));
    } catch (error) {
      entry.verdict = undefined;
      this.listener.onError(error);
    }
    entry.isSettled = true;
    this.listener.onVerdict(entry, true);
    for (const resume of entry.waiting.splice(0)) resume();
  }

  /** The file in hand, then those that import it, then the rest, on which it can still bear as an heir or caller. */
  private inOrder(): Entry[] {
    const entries = [...this.entries.values()].toReversed();
    const { sources, unit } = entries[0]?.verdict?.subject ?? {};
    if (!sources || !unit) return entries;
    const importers = new Set(importersOf(sources, [unit]).map(({ file }) => file.path));
    const rank = ({ verdict }: Entry) => Number(!importers.has(verdict?.subject.name ?? ''));
    return entries.sort((first, second) => rank(first) - rank(second));
  }
}
