import type { Presence } from './protocol.ts';

/** The workers that a run has heard from. */
export class Attendance {
  private heard = new Map<string, { text: string; since: number; presence: Presence }>();

  constructor(
    private readonly leaseMilliseconds: number,
    private readonly onNotice: (message: string) => void,
  ) {}

  /** How many batches the workers hold at once. */
  get slots(): number {
    return [...this.heard.values()].reduce((sum, { presence }) => sum + presence.slots, 0);
  }

  /** That of one of the workers that decline the run. */
  get objection(): string | undefined {
    return [...this.heard.values()].find(({ presence }) => presence.objection)?.presence.objection;
  }

  /** Takes the latest word of each worker by its id, and returns the ids of those that have fallen silent. */
  update(words: Record<string, string>): string[] {
    const [before, now] = [this.heard, performance.now()];
    this.heard = new Map();
    for (const [id, text] of Object.entries(words)) {
      const known = before.get(id);
      const latest = known?.text === text ? known : { text, since: now, presence: JSON.parse(text) as Presence };
      const { name, objection } = latest.presence;
      if (objection && !known) this.onNotice(`the worker ${name} declines this run: ${objection}`);
      if (now - latest.since < this.leaseMilliseconds) this.heard.set(id, latest);
      else if (!objection) this.onNotice(`the worker ${name} has fallen silent; its records go to others`);
    }
    return Object.keys(words).filter((id) => !this.heard.has(id));
  }
}
