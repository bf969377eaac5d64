import { join } from 'node:path';
import fc from 'fast-check';
import { format } from 'prettier';
import solidity from 'prettier-plugin-solidity';
import { describe, expect, test } from 'vitest';
import { check } from '../../src/engine/check.ts';
import { checkRecord } from '../../src/engine/check-record.ts';
import { RULES } from '../../src/rules/index.ts';
import { tokenize } from '../../src/syntax/tokenize.ts';
import { folderWith } from '../project/folder.ts';
import { baselineOf, checked, contract, flawed, KILL, linesOf, RULE } from './support.ts';

const findingsIn = (source) => checkRecord({ sources: { 'A.sol': source } }, { models: false, info: true }).findings;
const withBaseline = (before, after, target = '.') =>
  checked({ ...after, 'base.json': baselineOf(before) }, { baseline: 'base.json' }, target);
const fingerprints = (source) =>
  findingsIn(source)
    .map(({ rule, fingerprint }) => `${rule} ${fingerprint}`)
    .sort();
// That rule reports the spacing of `=-` itself, so a formatter rightly changes its findings.
const EXAMPLES = RULES.filter(({ id }) => id !== 'mistyped-operator');
const narrow = { parser: 'slang', plugins: [solidity], printWidth: 40, singleQuote: true, bracketSpacing: true };

/** Puts `gaps` before the tokens in turn. A pragma is kept whole, since its version is not made of tokens. */
function spread(source, gaps) {
  const { starts, count } = tokenize(source);
  const pieces = Array.from({ length: count }, (_, at) => source.slice(at === 0 ? 0 : starts[at], starts[at + 1]));
  let isPragma = false;
  return pieces.reduce((text, piece, at) => {
    const gap = isPragma || piece.startsWith('.') || text.endsWith('.') ? '' : gaps[at % gaps.length];
    isPragma = /pragma\s*$/.test(piece) || (isPragma && !piece.startsWith(';'));
    return text + gap + piece;
  }, '');
}

describe('fingerprints', () => {
  test("survive Prettier, on every rule's example", async () => {
    let changed = 0;
    for (const { id, bad } of EXAMPLES) {
      const formatted = await format(bad, narrow);
      if (formatted !== bad) changed += 1;
      expect([id, fingerprints(formatted)]).toEqual([id, fingerprints(bad)]);
    }
    expect(changed).toBeGreaterThan(EXAMPLES.length / 2);
  });

  test('survive lines and comments between any tokens', () => {
    const gaps = fc.array(fc.constantFrom('', ' ', '\n\n', '\r\n\t', ' /* a; } " */ ', ' // é\n'), { minLength: 1 });
    const holds = ({ bad }, gaps) => {
      const [before, after] = [bad, spread(bad, gaps)].map(fingerprints);
      expect(after.filter((finding) => !before.includes(finding))).toEqual([]);
      // A gas rule may hold back where its rewrite would lose a comment.
      const isGas = (finding) => RULES.some((rule) => rule.class === 'gas' && finding.startsWith(`${rule.id} `));
      expect(before.filter((finding) => !after.includes(finding) && !isGas(finding))).toEqual([]);
    };
    fc.assert(fc.property(fc.constantFrom(...EXAMPLES), gaps, holds), { seed: 1, numRuns: 120 });
  });

  test("survive other formatters' spellings", () => {
    const withBody = (type, body) => contract(`function f(${type} a, address to) external { ${body} }`);
    const before = withBody('uint', `if (a > 1) to.call(abi.encode('it\\'s', a * 1000000 / .5e1, 0xAB, hex'AB'));`);
    const after = withBody(
      'uint256',
      `if (a > 1) { to.call(abi.encode("it's", (a * 1_000_000) / 0.50e1, 0xab, hex"ab")); }`,
    );
    expect(fingerprints(before)).not.toEqual([]);
    expect(fingerprints(after)).toEqual(fingerprints(before));
  });

  test.each([[{ 'p/foundry.toml': '' }], [{}]])('are the same in any checkout and working folder: %j', (mark) => {
    const from = (folder, target) => {
      const cwd = join(folderWith({ ...mark, 'p/src/A.sol': flawed() }), folder);
      return check(target, { cwd, models: false }).findings.map(({ fingerprint }) => fingerprint);
    };
    const expected = from('p', '.');
    expect(expected).not.toEqual([]);
    expect([from('.', 'p'), from('p/src', '.'), from('p/src', 'A.sol')]).toEqual([expected, expected, expected]);
  });
});

describe('a baseline', () => {
  test('lets no old finding back and hides no new one, after lines are inserted and the code is reformatted', async () => {
    const call = fc.record({ place: fc.nat(3), payload: fc.nat(50), isNew: fc.boolean() });
    const calls = fc.uniqueArray(call, { selector: ({ place, payload }) => `${place} ${payload}`, minLength: 2 });
    const HEADERS = ['f(uint a) external', 'f(int a) external', 'g() external', 'fallback() external'];
    const source = (calls) => {
      const line = ({ payload, isNew }) =>
        `if (on) to.call(abi.encode('${payload}', 2 * 3 / 1)); ${isNew ? '// new' : ''}\n`;
      const members = HEADERS.map((header, at) => {
        const body = calls
          .filter(({ place }) => place === at)
          .map(line)
          .join('');
        return `${header.startsWith('fallback') ? '' : 'function '}${header} {\n${body}}`;
      });
      return contract(`address to = msg.sender; bool on = true;\n${members.join('\n')}`);
    };
    const unchecked = (text) => findingsIn(text).filter(({ rule }) => rule === 'unchecked-call');
    const holds = async (calls) => {
      const before = { 'A.sol': source(calls.filter(({ isNew }) => !isNew)) };
      const edited = await format(`// A new header.\n\n${source(calls)}`, { ...narrow, singleQuote: false });
      const findings = unchecked(edited);
      const inOrder = calls.toSorted((first, second) => first.place - second.place);
      const byLine = (list) => list.map(({ line }) => line).sort((first, second) => first - second);
      expect(findings).toHaveLength(calls.length);
      const shown = withBaseline(before, { 'A.sol': edited }).findings.filter(({ rule }) => rule === 'unchecked-call');
      expect(byLine(shown)).toEqual(byLine(findings).filter((_, at) => inOrder[at].isNew));
    };
    await fc.assert(fc.asyncProperty(calls, holds), { seed: 1, numRuns: 25 });
  });

  test('accepts as many identical statements as it saw', () => {
    const calls = (count) => ({
      'A.sol': contract(`address to = msg.sender; function f() external {${'\nto.call("");'.repeat(count)} }`),
    });
    expect(linesOf(withBaseline(calls(2), calls(3)), 'unchecked-call')).toHaveLength(1);
  });

  test('does not accept a copy in another project', () => {
    const project = (name) => ({ [`${name}/foundry.toml`]: '', [`${name}/src/A.sol`]: flawed() });
    const { findings } = withBaseline(project('b'), { ...project('a'), ...project('b') });
    expect([...new Set(findings.map(({ file }) => file))]).toEqual(['a/src/A.sol']);
  });

  test('does not accept a flaw that was mended in one project and is new in another', () => {
    const projects = (a, b) => ({ 'a/foundry.toml': '', 'a/src/A.sol': a, 'b/foundry.toml': '', 'b/src/A.sol': b });
    const { findings } = withBaseline(projects(contract(''), flawed()), projects(flawed(), contract('')));
    expect(findings).toContainEqual(expect.objectContaining({ rule: RULE, file: 'a/src/A.sol' }));
  });

  test('follows a project to another path', () => {
    const project = (name) => ({ [`${name}/foundry.toml`]: '', [`${name}/src/A.sol`]: flawed() });
    expect(withBaseline(project('base'), { ...project('base'), ...project('head') }, 'head').findings).toEqual([]);
  });

  test("that a project names counts neither in another project nor in an explorer's answer", () => {
    const own = { 'foundry.toml': '', 'src/A.sol': flawed() };
    const result = checked(
      {
        'a/solassay.toml': 'baseline = "base.json"',
        'a/base.json': baselineOf(own),
        'a/A.sol': contract(''),
        'a/answer.json': JSON.stringify({ sources: { 'src/A.sol': { content: flawed() } } }),
        'b/foundry.toml': '',
        'b/src/A.sol': flawed(),
      },
      {},
      ['a', 'b', 'a/answer.json'],
    );
    expect([result.problems, linesOf(result), result.suppressed.baseline]).toEqual([[], [3, 3], 0]);
  });

  test.each([0, 1, 2])('reports the one of three identical statements that is new: %i', (added) => {
    const calls = (marks) => ({
      'A.sol': contract(
        `address to = msg.sender; event E(uint at); function f() external {${marks.map((mark) => `\nemit E(${mark}); to.call(""); emit E(${mark});`).join('')} }`,
      ),
    });
    const result = withBaseline(calls([0, 1, 2].toSpliced(added, 1)), calls([0, 1, 2]));
    expect(linesOf(result, 'unchecked-call')).toEqual([4 + added]);
  });

  test('reports a new flaw that shares its cause with an accepted one', () => {
    const casts = (more) => ({
      'A.sol': contract(`uint64 a; uint32 b; function f(uint x, uint y) external {\na = uint64(x);\n${more} }`),
    });
    const after = casts('b = uint32(y);');
    expect(
      [checked(after), withBaseline(after, after), withBaseline(casts(''), after)].map((result) =>
        linesOf(result, 'lossy-cast'),
      ),
    ).toEqual([[4], [], [5]]);
  });

  test('reports a new way to an accepted flaw', () => {
    const ways = (more) => ({
      'A.sol': contract(`function end() private { ${KILL} }\nfunction close() external { end(); }\n${more}`),
    });
    const after = ways('function shut() external { end(); }');
    const starts = ({ findings }) => findings.filter(({ rule }) => rule === RULE).map(({ trace }) => trace[0].line);
    expect([checked(after), withBaseline(after, after), withBaseline(ways(''), after)].map(starts)).toEqual([
      [4],
      [],
      [5],
    ]);
  });

  test('does not accept a finding that has grown more severe', () => {
    const rated = (severity) => ({ 'A.sol': flawed(), 'solassay.toml': `rules.${RULE} = "${severity}"` });
    const left = (severity) => linesOf(withBaseline(rated('medium'), rated(severity))).length;
    expect(['high', 'medium', 'low'].map(left)).toEqual([1, 0, 0]);
  });

  test.each([
    ['{"solassayBaseline":2,"findings":[]}', /version 2/],
    ['{"solassayBaseline":1,"findings":[{}]}', /damaged/],
    ['{"version":1,"findings":[]}', /not a baseline/],
    ['<<<<<<<', /not valid JSON/],
  ])('%s is refused', (text, message) => {
    const result = checked({ 'A.sol': flawed(), 'base.json': text }, { baseline: 'base.json' });
    expect([result.status, linesOf(result), result.problems[0].message]).toEqual([
      'partial',
      [3],
      expect.stringMatching(message),
    ]);
  });
});
