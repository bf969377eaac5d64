import { describe, expect, test } from 'vitest';
import { isStorageReference, qualifiedName, typeToString } from '../../src/semantics/semantics.ts';
import { analyse } from '../support/semantics.ts';
import { MODERN, VERSION_4 } from './programs.ts';

function summary(program, text) {
  const { target, ...binding } = program.callOf(text);
  const { file } = program.sources.units.find((unit) => unit.file.path === 'Main.sol');
  const parts = Object.entries(binding).filter(([, value]) => value);
  return {
    target: [target.kind, target.lookup, target.name, target.definition && qualifiedName(target.definition)]
      .filter(Boolean)
      .join(' '),
    ...Object.fromEntries(
      parts.map(([key, value]) => [
        key,
        [value]
          .flat()
          .map((node) => file.slice(node))
          .join('; '),
      ]),
    ),
  };
}

describe('call bindings', () => {
  const modern = analyse(MODERN);
  const old = analyse(VERSION_4);

  test.each([
    ['hook(true)', { target: 'internal virtual Base.hook' }],
    ['super.hook(a)', { target: 'internal super Base.hook' }],
    ['Base.hook(a)', { target: 'internal static Base.hook' }],
    ['choose(1)', { target: 'internal static pick' }],
    [
      'pair.move({by: this, to: Colour.Red})',
      { target: 'internal static Lib.move', arguments: 'pair; Colour.Red; this' },
    ],
    ['this.pairs("key", 0)', { target: 'external Main.pairs', receiver: 'this' }],
    ['(callback)(1)', { target: 'pointer', callee: 'callback' }],
    ['new uint[][](small)', { target: 'allocation' }],
    ['pairs[note].push()', { target: 'builtin array.push', receiver: 'pairs[note]' }],
    [
      'new Child{value: 1, salt: blobhash(0)}({second: true, first: list[left]})',
      { target: 'creation Child', callee: 'new Child', arguments: 'list[left]; true', value: '1', salt: 'blobhash(0)' },
    ],
  ])('%s', (text, expected) => expect(summary(modern, text)).toMatchObject(expected));

  test.each([
    ['token.transfer(1)', { target: 'builtin address.transfer', receiver: 'token' }],
    ['token.transfer(this, 1)', { target: 'external Token.transfer' }],
    [
      'token.call.value(1)(bytes4(sha3("f()")), 2)',
      { target: 'builtin address.call', callee: 'token.call', value: '1' },
    ],
    ['Paid(0)', { target: 'event Main.Paid' }],
    ['suicide(token)', { target: 'builtin selfdestruct' }],
    ['Entry({data: "", amount: 2})', { target: 'struct Main.Entry', arguments: '2; ""' }],
  ])('in 0.4, %s', (text, expected) => expect(summary(old, text)).toMatchObject(expected));

  test('in 0.4, a local struct points to storage and a `var` takes the smallest type', () => {
    expect(isStorageReference(old.semantics.typeOfVariable(old.declaration('pointer')))).toBe(true);
    expect(typeToString(old.semantics.typeOfVariable(old.declaration('i')))).toBe('uint8');
  });

  test('with no pragma, both old and new forms of builtins bind', () => {
    const { typeOf } = analyse(
      'contract C { uint[] list; function f(address to) public { list.push(1) - 1; to.call(1, 2); to.call(""); } }',
    );
    const types = ['list.push(1) - 1', 'to.call(1, 2)', 'to.call("")'].map((text) => typeToString(typeOf(text)));
    expect(types).toEqual(['uint256', 'bool', '(bool,bytes)']);
  });

  test('Yul names follow their scopes', () => {
    expect(modern.yulReferenceOf('twice').target.kind).toBe('YulFunction');
    expect(modern.yulReferenceOf('i').target.kind).toBe('YulVariable');
    expect(modern.yulReferenceOf('sstore')).toBeUndefined();
  });
});

describe('dispatch', () => {
  test('follows the order of the final contract', () => {
    const { semantics, declaration } = analyse(MODERN);
    const [main, hook] = [declaration('Main'), declaration('Base.hook')];
    const run = (definition, after?: string) =>
      qualifiedName(semantics.dispatch(main, definition, after && declaration(after)));
    expect([run(hook), run(hook, 'Main'), run(hook, 'Right'), run(hook, 'Left')]).toEqual([
      'Main.hook',
      'Right.hook',
      'Left.hook',
      'Base.hook',
    ]);
    expect(run(declaration('Base.guarded'))).toBe('Main.guarded');
    expect(semantics.contract(main).functions.map(qualifiedName).sort()).toEqual([
      'Base.hidden',
      'Base.hook',
      'Main.all',
      'Main.guarded',
      'Main.hook',
      'Main.run',
    ]);
  });

  test('before 0.6 an implementation beats a later interface, and a lacking body makes a contract abstract', () => {
    const { semantics, declaration } = analyse(`pragma solidity ^0.4.24;
      contract Face { function f() public; function total() public returns (uint); }
      contract Body { uint public total; function f() public {} }
      contract Both is Body, Face {}
      contract Inner { constructor() internal {} }`);
    expect(semantics.dispatch(declaration('Both'), declaration('Face.f'))).toBe(declaration('Body.f'));
    expect(['Face', 'Both', 'Inner'].map((name) => semantics.contract(declaration(name)).deployable)).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('tells overloads of missing types apart', () => {
    const { semantics, declaration } = analyse(`import "gone.sol";
      contract A { function f(One x) internal virtual {} function f(Two x) internal virtual {} }
      contract B is A { function f(Two x) internal override {} }`);
    expect(semantics.contract(declaration('B')).functions.map(qualifiedName)).toEqual(['B.f', 'A.f']);
    expect(semantics.dispatch(declaration('B'), declaration('A.f'))).toBe(declaration('A.f'));
  });
});
