/** Gives a number below `count`. */
export type Choose = (count: number) => number;

/** Whether `holds` is true for every combination of its choices. It stops at the first for which it is not. */
export function inEveryCase(holds: (choose: Choose) => boolean): boolean {
  const choices: { taken: number; count: number }[] = [];
  for (;;) {
    let turn = 0;
    const choose = (count: number) => {
      const choice = choices[turn] ?? { taken: 0, count };
      choices[turn++] = choice;
      return choice.taken;
    };
    if (!holds(choose)) return false;
    const last = choices.findLastIndex(({ taken, count }) => taken + 1 < count);
    const next = choices[last];
    if (!next) return true;
    next.taken++;
    choices.length = last + 1;
  }
}
