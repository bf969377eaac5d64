import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { typeToString } from '../../src/semantics/semantics.ts';
import { analyse, nodesOf } from '../support/semantics.ts';
import { MODERN, VERSION_4 } from './programs.ts';

const messages = (input) => analyse(input).semantics.problems.map(({ message }) => message);
const repeat = (count, piece, separator = '\n') =>
  Array.from({ length: count }, (_, index) => piece(index)).join(separator);

describe('missing code', () => {
  test('is carried as unknown, with no further problem', () => {
    const { semantics, callOf, typeOf, referenceOf, declaration } = analyse(`import "gone.sol";
      contract C is Gone {
        Token token; uint after_;
        function g(uint) internal {}
        function f() public onlyOwner { token.pay{value: 1}(2); g(1, 2); new Token(); after_.add(1); }
      }`);
    expect(semantics.problems).toEqual([]);
    expect(referenceOf('token')).toBe(declaration('token'));
    expect(typeOf('token').kind).toBe('unknown');
    expect(callOf('token.pay{value: 1}(2)')).toMatchObject({
      target: { kind: 'unknown' },
      receiver: { name: 'token' },
      value: { text: '1' },
    });
    expect(callOf('g(1, 2)').target.kind).toBe('unknown');
    expect(callOf('new Token()').target).toEqual({ kind: 'creation', definition: undefined });
    expect(semantics.contract(declaration('C'))).toMatchObject({ hasMissingBase: true, deployable: true });
  });

  test('explains only the names that it could hold', () => {
    expect(messages('import {A} from "gone.sol"; contract C { A a; B b; }')).toEqual([
      expect.stringMatching(/^B is not declared/),
    ]);
  });
});

describe('faults', () => {
  test('an undeclared name is one problem, with its place', () => {
    expect(analyse('contract C {\n  function f() public { nope = nope + 1; }\n}').semantics.problems).toEqual([
      { kind: 'semantic', message: expect.stringContaining('nope'), file: 'Main.sol', line: 2, column: 25 },
    ]);
  });

  test.each([
    ['contract A is A {}', /inherits from itself/],
    ['contract A is B {} contract B is A {}', /inherits from itself/],
    ['contract X {} contract A is X {} contract C is A, X {}', /cannot be put in one order/],
    ['contract A is Gone { function f() public { inherited(); } }', /Gone is not declared/],
    ['contract A { uint private x; } contract B is A { uint y = x; }', /x is not declared/],
    ['contract A { uint y = msg.sendr; }', /msg has no member sendr/],
  ])('%s', (text, message) => expect(messages(text)).toEqual([expect.stringMatching(message)]));

  test('a repeated declaration means the copy before its use', () => {
    const { semantics, callOf } = analyse(`
      library L { function a(uint) internal {} } contract A { using L for uint; function f(uint x) public { x.a(); } }
      library L { function b(uint) internal {} } contract B { function f() public { L.b(1); } }`);
    expect(semantics.problems).toEqual([]);
    expect([callOf('x.a()'), callOf('L.b(1)')].map(({ target }) => target.definition.name)).toEqual(['a', 'b']);
  });

  test('giant and circular definitions end as unknown', () => {
    const { semantics, declaration } = analyse(`contract C {
      uint constant A = B; uint constant B = A; struct S { S inner; }
      uint[2**2**2**2**2**2**2] a; uint[1e999999999] b; uint[A] c; uint[1 << 2**200] d; uint[1 / 0] e; S s;
      function f(S memory) public {} }`);
    for (const name of 'abcde') expect(semantics.typeOfVariable(declaration(name)).kind).toBe('unknown');
    expect(semantics.storageLayout(declaration('C'))).toHaveLength(6);
    expect(semantics.signatureOf(declaration('f'))).toBeUndefined();
  });

  test('no swap of names makes any question throw', () => {
    const programs = [
      VERSION_4,
      Object.values(MODERN)
        .join('')
        .replaceAll(/\w+\.sol/g, 'Main.sol'),
    ];
    const swaps = fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1, maxLength: 30, size: 'max' });
    const property = fc.property(fc.constantFrom(...programs), swaps, (program, pairs) => {
      const pieces = program.split(/\b([A-Z]\w*|hook|pair|token|small)\b/);
      const place = (number) => (number % (pieces.length >> 1)) * 2 + 1;
      for (const [to, from] of pairs) pieces[place(to)] = pieces[place(from)];
      const { semantics, sources } = analyse(pieces.join(''));
      for (const contract of nodesOf(sources.units[0]).filter(({ kind }) => kind === 'ContractDefinition')) {
        const { linearization, functions } = semantics.contract(contract);
        expect(linearization[0]).toBe(contract);
        expect(new Set(linearization).size).toBe(linearization.length);
        semantics.storageLayout(contract);
        for (const each of functions) semantics.signatureOf(semantics.dispatch(contract, each));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('size', () => {
  test('flat chains of 100,000 bind', () => {
    const sum = repeat(100_000, () => 'a', ' + ');
    const branches = repeat(100_000, () => 'if (a > 0) a++;', ' else ');
    const { semantics, declaration } = analyse(
      `contract C { function f(uint8 a) public { ${sum}; ${branches} else last; } }`,
    );
    const definition = declaration('f');
    expect(typeToString(semantics.bind(definition).typeOf(definition.body.statements[0].expression))).toBe('uint8');
    expect(semantics.problems).toMatchObject([{ message: expect.stringContaining('last') }]);
  });

  test.each([
    ['calls', `${'f('.repeat(990)}a${')'.repeat(990)}`],
    ['parentheses', `${'(a + '.repeat(490)}a${')'.repeat(490)}`],
    ['attached calls', `a${'.f()'.repeat(490)}`],
    ['conditions', `${'a > 0 ? a : '.repeat(990)}a`],
  ])('%s nested close to the limit bind', (_, value) => {
    const { sources, semantics, declaration } = analyse(
      `using {f} for uint8; function f(uint8 a) returns (uint8) { return ${value}; }`,
    );
    const definition = declaration('f');
    expect(sources.problems).toEqual([]);
    expect(typeToString(semantics.bind(definition).typeOf(definition.body.statements[0].value))).toBe('uint8');
  });

  test('10,000 levels of inheritance bind, heirs first', () => {
    const heirs = repeat(
      10_000,
      (level) => `contract C${level} is C${level + 1} { function f${level}() public { root++; } }`,
    );
    const { semantics, sources } = analyse(`${heirs} contract C10000 { uint root; }`);
    expect(semantics.problems).toEqual([]);
    expect(semantics.contract(sources.units[0].members[0]).linearization).toHaveLength(10_001);
  });

  test('a name is found through 5,000 imports', () => {
    const files = Array.from({ length: 5000 }, (_, index) => [
      `F${index}.sol`,
      `import "./F${index + 1}.sol"; uint constant K${index} = ROOT;`,
    ]);
    const { semantics, referenceOf } = analyse({
      ...Object.fromEntries(files),
      'F5000.sol': 'uint constant ROOT = 1;',
    });
    expect(semantics.problems).toEqual([]);
    expect(referenceOf('ROOT').unit.file.path).toBe('F5000.sol');
  });
});
