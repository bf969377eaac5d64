import type { Random } from '../src/core/random.ts';
import type { AttentionPath } from '../src/core/result.ts';

const LOOPS = [
  (body: string) => `for (uint256 i = 0; i < items.length; i++) { ${body} }`,
  (body: string) => `uint256 i; while (i < items.length) { ${body} i++; }`,
];
const WRITES = ['$total += item;', '$table[item] = item + 1;', '$table[item] += 1;', '$list.push(item);'];

export interface Planted {
  /** Members of a contract. */
  text: string;
  isChain(path: Pick<AttentionPath, 'steps'> | undefined): boolean;
}

/**
 * A loop that reaches a write through two calls, in random order among three decoys that each lack one part of it:
 * a loop whose calls only calculate, the same write without a loop, and a loop that reads storage in a query.
 */
export function plantChain(random: Random): Planted {
  const pick = <Item>(items: Item[]) => items[random.below(items.length)] as Item;
  const write = pick(WRITES);
  const unit = (around: (body: string) => string, last: string, mutability: string, outer = mutability) => {
    const name = `p${random.uint32().toString(36)}`;
    const members = [
      `uint256 public ${name}total; mapping(uint256 => uint256) public ${name}table; uint256[] public ${name}list;`,
      `function ${name}set(uint256 item) external { ${name}total = item; }`,
      `function ${name}a(uint256[] calldata items) external ${outer} returns (uint256 sum) {\n${around(`sum += ${name}b(items[i]);`)}\n}`,
      `function ${name}b(uint256 item) internal ${mutability} returns (uint256) { return ${name}c(item); }`,
      `function ${name}c(uint256 item) internal ${mutability} returns (uint256) {\n${last.replace('$', name)}\nreturn item;\n}`,
    ];
    return { name, members };
  };
  const chain = unit(pick(LOOPS), write, '');
  const decoys = [
    unit(pick(LOOPS), 'item = item * 3 + 1;', 'pure', ''),
    unit((body) => `uint256 i; ${body}`, write, ''),
    unit(pick(LOOPS), 'item += $table[item];', 'view'),
  ];
  const expected = new RegExp(`^${chain.name}a (for|while) ${chain.name}b ${chain.name}c SSTORE$`);
  return {
    text: `\n${random.shuffled([chain, ...decoys].flatMap(({ members }) => members)).join('\n')}\n`,
    isChain: (path) => expected.test(path?.steps.map(({ name }) => name).join(' ') ?? ''),
  };
}
