import { createRequire } from 'node:module';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chargeSteps } from '../../src/chain/attribution.ts';
import { bytesBySpan } from '../../src/chain/code-size.ts';
import { CompileError, compile } from '../../src/chain/compile.ts';
import { loadRecordSources } from '../../src/project/record.ts';

const contractsIn = (sources, name) =>
  sources.units.flatMap(({ members }) => members).filter((member) => member.name === name);

async function build(files, name = 'A', record = {}, options = (_sources) => ({})) {
  const sources = loadRecordSources({ sources: files, ...record });
  const built = await compile(sources, contractsIn(sources, name).slice(0, 1), { offline: true, ...options(sources) });
  return { built, artifact: [...built.artifacts.values()][0] };
}

const textOf = (span) => span.file.slice(span);
const quotedIn = (code) => new Set([...code.bytes.keys()].flatMap((pc) => code.spanAt(pc) ?? []).map(textOf));
const STORE = 'contract A { uint x; function f(uint a) public { x = a * 7; } }';

describe('compile', () => {
  test('gives the code that solc-js gives by itself, but for the hash in the metadata', async () => {
    const { artifact } = await build({ 'A.sol': STORE });
    const settings = {
      optimizer: { enabled: true, runs: 200 },
      outputSelection: { '*': { '*': ['evm.deployedBytecode.object'] } },
    };
    const input = { language: 'Solidity', sources: { 'A.sol': { content: STORE } }, settings };
    const output = JSON.parse(createRequire(import.meta.url)('solc').compile(JSON.stringify(input)));
    const expected = output.contracts['A.sol'].A.evm.deployedBytecode.object;
    expect(Buffer.from(artifact.runtime.bytes).toString('hex')).toBe(
      expected.replace(/(?<=58221220).{64}/, '1'.repeat(64)),
    );
  });

  test('spans count UTF-16 units, whatever stands before the code', async () => {
    const comment = fc.string({ unit: fc.constantFrom('a', 'é', '漢', '😀', '\r\n'), minLength: 1 });
    const holds = fc.asyncProperty(comment, async (text) => {
      const { artifact } = await build({ 'A.sol': `\uFEFF/* ${text} */ ${STORE}` });
      expect(quotedIn(artifact.runtime)).toContain('x = a * 7');
    });
    await fc.assert(holds, { numRuns: 8, seed: 1 });
  });

  test.each([undefined, '0.4.26'])('follows our imports, and builds only linked libraries (solc %s)', async (solc) => {
    const files = {
      'a=b:c/A.sol': 'import "@lost/folder/L.sol"; contract A { uint x; function f() public { x = L.g(); } }',
      'lib/L.sol':
        'library L { function g() public pure returns (uint) { return 1; } } library M { function g() public {} }',
      'Broken.sol': 'contract B { function f() public { y = 1; } }',
    };
    const { built, artifact } = await build(files, 'A', { solc });
    expect([...built.artifacts.keys()]).toEqual(['a=b:c/A.sol:A', 'lib/L.sol:L']);
    const [place] = artifact.runtime.links.get('lib/L.sol:L');
    expect([...artifact.runtime.bytes.subarray(place - 1, place + 20)]).toEqual([0x73, ...new Array(20).fill(0)]);

    const checked = build(files, 'A', { solc }, ({ units }) => ({ alsoCheck: units }));
    const error = await checked.catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CompileError);
    expect(error.problems).toMatchObject([{ kind: 'compile', file: 'Broken.sol', line: 1, column: 36 }]);
  });

  test('takes a joined file, with its repeats and an heir before its base', async () => {
    const head = '// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\npragma abicoder v2;\n';
    const base = `${head}/// @title é\ncontract B { uint x; function f() public { x = 9; } }\n`;
    const joined = `${head}import {B} from "./B.sol";\ncontract A is B { function g() public { x = 8; } }\n${base}${base}`;
    const quoted = quotedIn((await build({ 'A.sol': joined })).artifact.runtime);
    expect([...quoted]).toEqual(expect.arrayContaining(['x = 9', 'x = 8']));
  });

  test('places errors and code in replacement text', async () => {
    const replaced = (text) =>
      build({ 'A.sol': STORE }, 'A', {}, ({ units }) => ({ texts: new Map([[units[0], text]]) }));
    expect(quotedIn((await replaced(`\n\n${STORE.replace('7', '11')}`)).artifact.runtime)).toContain('x = a * 11');
    const { messages } = await replaced(STORE.replace('a * 7', 'a * missing')).catch((error) => error);
    expect(messages.map(({ type, span }) => [type, textOf(span)])).toEqual([['DeclarationError', 'missing']]);
  });

  test('names a missing import and a missing compiler', async () => {
    await expect(build({ 'A.sol': `import "gone.sol"; ${STORE}` })).rejects.toThrow('cannot import "gone.sol"');
    await expect(build({ 'A.sol': STORE }, 'A', { solc: '0.5.3' })).rejects.toThrow(
      /0\.5\.3 is not installed.*--offline/,
    );
    await expect(build({ 'A.sol': STORE }, 'A', { solc: '0.4.9' })).rejects.toThrow('too old');
  });
});

describe('attribution', () => {
  const message = Array.from({ length: 70 }, (_, index) => index).join(' ');
  const source = `contract A { uint x;
    function f(uint a) public { require(a > 1, "${message}"); x = a; }
    function g(uint a) public { require(a > 2); x = a; } }`;

  test.each([undefined, '0.5.17'])(
    'charges a revert string to its require, and every byte once (solc %s)',
    async (solc) => {
      const { artifact } = await build({ 'A.sol': source }, 'A', { solc });
      const sizes = [...bytesBySpan(artifact, 'runtime')];
      const sizeOf = (start) => sizes.find(([span]) => textOf(span).startsWith(start))[1];
      expect(sizeOf('require(a > 1') - sizeOf('require(a > 2')).toBeGreaterThan(message.length);
      expect(sizes.every(([, size]) => size >= 0)).toBe(true);
      expect(sizes.reduce((sum, [, size]) => sum + size, 0)).toBeCloseTo(artifact.runtime.bytes.length);
    },
  );

  test('does not charge a number with the runtime code that it happens to point into', async () => {
    const { artifact } = await build({ 'A.sol': source.replace('uint x;', 'uint x = 300;') }, 'A');
    const [, size] = [...bytesBySpan(artifact, 'creation')].find(([span]) => textOf(span).includes('300'));
    expect(artifact.creation.dataStart).toBeLessThan(300);
    expect(artifact.creation.bytes.length).toBeGreaterThan(400);
    expect(size).toBeLessThan(20);
  });

  test("charges helpers and other contracts' frames to the source that ran them", async () => {
    const { built, artifact } = await build({ 'A.sol': source });
    const pcs = [...artifact.runtime.bytes.keys()];
    const user = pcs.find((pc) => artifact.runtime.spanAt(pc) && textOf(artifact.runtime.spanAt(pc)) === 'x = a');
    const frames = [
      { artifact: artifact.id, isCreation: false, pcs: [0, user, artifact.runtime.dataStart], costs: [1, 10, 100] },
      { artifact: undefined, isCreation: false, caller: { frame: 0, step: 1 }, pcs: [0], costs: [1000] },
      { artifact: undefined, isCreation: false, caller: { frame: 1, step: 0 }, pcs: [0], costs: [10000] },
    ];
    const totals = new Map();
    chargeSteps(built, frames, (span, gas) => totals.set(span, (totals.get(span) ?? 0) + gas));
    expect([...totals].map(([span, gas]) => [textOf(span), gas])).toEqual([
      [source, 1],
      ['x = a', 11110],
    ]);
  });
});
