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
  /** The chain's members alone, under names that are always the same. */
  alone: string;
  isChain(path: Pick<AttentionPath, 'steps'> | undefined): boolean;
}

const ONCE = (body: string) => `uint256 i; ${body}`;

/** Members by which an entry point reaches `last` through `depth` calls. A `$` stands for their common prefix. */
function unit(around: (body: string) => string, depth: number, last: string, inner = '', outer = ''): string[] {
  const callees = Array.from({ length: depth }, (_, at) => {
    const body = at + 1 < depth ? `return $${at + 2}(item);` : `${last}\nreturn item;`;
    return `function $${at + 1}(uint256 item) internal ${inner} returns (uint256) {\n${body}\n}`;
  });
  return [
    'uint256 public $total; mapping(uint256 => uint256) public $table; uint256[] public $list;',
    // Nothing can be a constant.
    'function $set(uint256 item) external { $total = item; }',
    `function $0(uint256[] calldata items) external ${outer} returns (uint256 sum) {\n${around('sum += $1(items[i]);')}\n}`,
    ...callees,
  ];
}

/** A loop that reaches a write through two calls, in random order among decoys that a simpler ranking would pick. */
export function plantChain(random: Random): Planted {
  const pick = <Item>(items: Item[]) => items[random.below(items.length)] as Item;
  const write = pick(WRITES);
  const chain = unit(pick(LOOPS), 2, write);
  const decoys = [
    // Dearer than the chain on a short list.
    unit(ONCE, 1, '$list.push(item); $table[item] = item + 1; $table[item + 1] = item + 2;'),
    // The chain's shape, with work in memory.
    unit(pick(LOOPS), 2, 'item = uint256(keccak256(abi.encode(item, new uint256[](8))));', 'pure'),
    // A longer route to the same write.
    unit(ONCE, 5, write),
    // The most storage for each item, in a query.
    unit(pick(LOOPS), 2, 'for (uint256 j; j < $list.length; j++) item += $table[$list[j]];', 'view', 'view'),
  ];
  const named = (members: string[], name: string) => members.map((member) => member.replaceAll('$', name));
  const freshName = () => `p${random.uint32().toString(36)}_`;
  const name = freshName();
  const members = [...named(chain, name), ...decoys.flatMap((decoy) => named(decoy, freshName()))];
  const expected = new RegExp(`^${name}0 (for|while) ${name}1 ${name}2 SSTORE$`);
  return {
    text: `\n${random.shuffled(members).join('\n')}\n`,
    alone: named(chain, 'chain').join('\n'),
    isChain: (path) => expected.test(path?.steps.map((step) => step.name).join(' ') ?? ''),
  };
}
