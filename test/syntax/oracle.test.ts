import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { bytesOfString } from '../../src/syntax/literals.ts';
import { inFunction, NEW_SYNTAX, nodesOf, OLD_SYNTAX, parseText, sourcesOf } from './support.ts';

const require = createRequire(import.meta.url);

function compilerTrees(compiler, sources) {
  const old = compiler === 'solc-0.4';
  const input = JSON.stringify({
    language: 'Solidity',
    sources: Object.fromEntries(sources.map(([path, content]) => [path, { content }])),
    settings: { ...(old ? {} : { stopAfter: 'parsing' }), outputSelection: { '*': { '': ['ast'] } } },
  });
  const output = JSON.parse(require(compiler)[old ? 'compileStandardWrapper' : 'compile'](input));
  expect((output.errors ?? []).filter((error) => error.severity === 'error')).toEqual([]);
  return output.sources;
}

/** The compiler's node types that have another name here. */
const KINDS = {
  ModifierDefinition: 'FunctionDefinition',
  UserDefinedValueTypeDefinition: 'ValueTypeDefinition',
  UsingForDirective: 'UsingDirective',
  InheritanceSpecifier: 'Invocation',
  ModifierInvocation: 'Invocation',
  IdentifierPath: 'NamePath',
  UserDefinedTypeName: 'NamePath',
  Mapping: 'MappingTypeName',
  ElementaryTypeNameExpression: 'TypeExpression',
  IndexRangeAccess: 'Slice',
  FunctionCall: 'Call',
  FunctionCallOptions: 'CallOptions',
  NewExpression: 'New',
  UnaryOperation: 'Unary',
  BinaryOperation: 'Binary',
  TupleExpression: 'Tuple',
  UncheckedBlock: 'Block',
  VariableDeclarationStatement: 'VariableStatement',
  IfStatement: 'If',
  ForStatement: 'Loop',
  WhileStatement: 'Loop',
  DoWhileStatement: 'Loop',
  PlaceholderStatement: 'Placeholder',
  EmitStatement: 'Emit',
  RevertStatement: 'Revert',
  TryStatement: 'Try',
  InlineAssembly: 'Assembly',
  YulTypedName: 'YulVariable',
  YulVariableDeclaration: 'YulLet',
  YulForLoop: 'YulFor',
  YulFunctionDefinition: 'YulFunction',
  YulFunctionCall: 'YulCall',
};
const WRAPPERS = new Set(
  'SourceUnit ParameterList OverrideSpecifier StructuredDocumentation TryCatchClause StorageLayoutSpecifier YulCase YulExpressionStatement'.split(
    ' ',
  ),
);

const hex = (literal) => Buffer.from(bytesOfString(literal)).toString('hex');
const literalValue = (node) => (/tring$/.test(node.form) ? hex(node) : node.text);
const theirValue = (node) => (/tring$/.test(node.kind) ? node.hexValue : node.value.replaceAll('_', ''));
const same = (field) => [(node) => node[field], (node) => node[field]];

/** For each kind, what we say of a node beside what the compiler says. */
const DETAILS = {
  ImportDirective: [
    (node) => [node.path, node.alias, node.symbols?.map(({ name, alias }) => [name, alias])],
    (node) => [node.file, node.unitAlias, node.symbolAliases.map(({ foreign, local }) => [foreign.name, local])],
  ],
  ContractDefinition: [
    (node) => [node.name, node.form, node.abstract],
    (node) => [node.name, node.contractKind, node.abstract ?? false],
  ],
  FunctionDefinition: [
    (node) => [
      node.name,
      node.form,
      node.visibility,
      node.mutability,
      node.virtual,
      !!node.overrides,
      node.returns.length,
    ],
    (node) => [
      node.isConstructor ? '' : node.name,
      theirForm(node),
      // A constructor's default is settled only after parsing.
      node.visibility ?? 'public',
      node.stateMutability ?? 'nonpayable',
      node.virtual ?? false,
      !!node.overrides,
      node.returnParameters?.parameters.length ?? 0,
    ],
  ],
  VariableDeclaration: [
    (node) => [node.name, node.visibility, node.indexed, node.mutability, node.location],
    (node) => [
      node.name,
      node.visibility,
      node.indexed ?? false,
      ...(node.storageLocation === 'transient'
        ? ['transient', '']
        : [node.mutability ?? (node.constant ? 'constant' : 'mutable'), node.storageLocation.replace('default', '')]),
    ],
  ],
  FunctionTypeName: [(node) => [node.visibility, node.mutability], (node) => [node.visibility, node.stateMutability]],
  ElementaryTypeName: [(node) => [node.name, node.payable], (node) => [node.name, node.stateMutability === 'payable']],
  NamePath: [(node) => node.names.join('.'), (node) => node.name],
  Literal: [(node) => [literalValue(node), node.denomination], (node) => [theirValue(node), node.subdenomination]],
  YulLiteral: [literalValue, theirValue],
  MemberAccess: [(node) => node.name, (node) => node.memberName],
  Unary: [(node) => [node.operator, node.prefix], (node) => [node.operator, node.prefix]],
  Assignment: [(node) => `${node.operator ?? ''}=`, (node) => node.operator],
  Block: [(node) => node.unchecked, (node) => node.nodeType === 'UncheckedBlock'],
  Tuple: [(node) => node.components.map(Boolean), (node) => node.components.map(Boolean)],
  Binary: same('operator'),
  Call: same('names'),
  CallOptions: same('names'),
  Assembly: same('flags'),
};

function theirForm(node) {
  if (node.nodeType === 'ModifierDefinition') return 'modifier';
  if (node.kind) return node.kind.replace('freeFunction', 'function');
  if (node.isConstructor) return 'constructor';
  return node.name ? 'function' : 'fallback';
}

function describeNode(text, kind, start, end, details) {
  // The compiler leaves the `;` out of most statements, and takes the next token into a few kinds of node.
  const source = text.slice(start, end).replace(/\s*;$/, '');
  const overruns = kind === 'FunctionTypeName' || kind === 'Assembly' || /^payable\(?$/.test(source);
  const stated = [details].flat(3).filter((item) => (item ?? '') !== '');
  return `${start}+${overruns ? '?' : source.length} ${kind} ${stated}`;
}

function ourNodes(text, keep) {
  const unit = parseText(text);
  expect(unit.problems).toEqual([]);
  const nodes = nodesOf(unit).slice(1);
  const ids = nodes.flatMap((node) => node.id ?? []);
  expect(new Set(ids.filter((id) => id < unit.idCount)).size).toBe(ids.length);
  return nodes
    .filter((node) => keep(node.kind))
    .map((node) => describeNode(text, node.kind, node.start, node.end, DETAILS[node.kind]?.[0](node) ?? node.name));
}

function theirNodes(text, tree, keep) {
  const lines = [];
  const visit = (node) => {
    if (!node || typeof node !== 'object') return;
    if (node.nodeType && !WRAPPERS.has(node.nodeType)) {
      const kind = node.isInlineArray ? 'ArrayLiteral' : (KINDS[node.nodeType] ?? node.nodeType);
      const [start, length] = node.src.split(':').map(Number);
      const details = kind === 'PragmaDirective' ? node.literals[0] : (DETAILS[kind]?.[1](node) ?? node.name);
      if (keep(kind) && !node.pathNode) lines.push(describeNode(text, kind, start, start + length, details));
      if (kind === 'ImportDirective') return;
    }
    if (node.loopExpression) node.loopExpression = node.loopExpression.expression;
    if (node.modifierName) node.modifierName.nodeType = 'IdentifierPath';
    Object.values(node).forEach(visit);
  };
  visit(tree);
  return lines;
}

function expectAgreement(compiler, originals, keep = () => true) {
  // The compiler counts bytes, and we count UTF-16 units.
  const sources = originals.map(([path, text]) => [path, text.replace(/[^\n -~]/g, ' ')]);
  const trees = compilerTrees(compiler, sources);
  let compared = 0;
  for (const [path, text] of sources) {
    const ours = ourNodes(text, keep);
    const theirs = theirNodes(text, trees[path].ast, keep);
    const only = (lines, others) => lines.filter((line) => !others.has(line));
    expect({ path, ours: only(ours, new Set(theirs)), theirs: only(theirs, new Set(ours)) }).toEqual({
      path,
      ours: [],
      theirs: [],
    });
    expect(ours.length).toBe(theirs.length);
    compared += ours.length;
  }
  return compared;
}

test.each(['@openzeppelin/contracts', 'solady/src'])(
  'every node of %s has the kind, span and attributes that solc gives',
  (folder) => {
    expect(expectAgreement('solc', sourcesOf(folder))).toBeGreaterThan(50_000);
  },
);

test('the newest syntax agrees with solc', () => {
  expectAgreement('solc', [['New.sol', NEW_SYNTAX]]);
});

test('old syntax agrees with solc 0.4', () => {
  // That compiler has no tree for assembly.
  expectAgreement('solc-0.4', [['Old.sol', OLD_SYNTAX]], (kind) => !kind.startsWith('Yul'));
});

test('string literals have the bytes that solc gives', () => {
  const text = inFunction(String.raw`g("", "a\n\r\t\\\"\'", '\x00\xff\\x41', "\u0041\u00e9\u20ac\ud800", "a\
b" 'c', hex"00_ff" hex'Ab', unicode"é😀\n");`);
  const { ast } = compilerTrees('solc', [['Test.sol', text]])['Test.sol'];
  const theirs = ast.nodes[0].nodes[0].body.statements[0].expression.arguments.map((node) => node.hexValue);
  expect(nodesOf(parseText(text), 'Literal').map(hex)).toEqual(theirs);
});
