import { createRequire } from 'node:module';
import { loadRecordSources } from '../../src/project/record.ts';
import { createSemantics, locationOf, typeToString } from '../../src/semantics/semantics.ts';
import { bindUnit, nodesOf } from '../support/semantics.ts';

const require = createRequire(import.meta.url);

const CALL_KINDS = { conversion: 'typeConversion', struct: 'structConstructorCall' };

function compile(texts, compiler) {
  const solc = require(compiler);
  const input = {
    language: 'Solidity',
    sources: Object.fromEntries(Object.entries(texts).map(([path, content]) => [path, { content }])),
    settings: {
      outputSelection: {
        '*': { '': ['ast'], '*': ['storageLayout', 'transientStorageLayout', 'evm.methodIdentifiers'] },
      },
    },
  };
  const output = JSON.parse((solc.compileStandardWrapper ?? solc.compile)(JSON.stringify(input)));
  const error = output.errors?.find(({ severity }) => severity === 'error');
  if (error) throw new Error(`solc: ${error.formattedMessage}`);
  return output;
}

function solcNodes(node, found = []) {
  if (node.nodeType === 'YulBlock') return found;
  if (node.nodeType) found.push(node);
  for (const value of Object.values(node)) if (value && typeof value === 'object') solcNodes(value, found);
  return found;
}

/** A type in solc's spelling. */
function spell(type) {
  const list = (types) => types.map((each) => (each ? spell(each) : '')).join();
  const location = locationOf(type);
  switch (type.kind) {
    case 'rational':
      return `const ${typeToString(type).replace(/[-\d]{33,}/g, (digits) => `${digits.slice(0, 4)}...${digits.slice(-4)}`)}`;
    case 'mapping':
      return `mapping(${typeToString(type.key)} => ${spell(type.value)})`;
    case 'array':
      return `${spell(type.element)}[${type.length ?? ''}] ${location}`;
    case 'tuple':
      return `tuple(${list(type.components)})`;
    case 'type':
    case 'metaType':
      return `type(${spell(type.of)})`;
    case 'function':
    case 'module':
      return type.kind;
    default:
      return location ? `${typeToString(type)} ${location}` : typeToString(type);
  }
}

/** Drops what our types do not record. The signatures of function values are checked through references and calls. */
function simplify(text) {
  if (/^(function|module)\b/.test(text)) return text.split(/\W/)[0];
  if (text === 'error') return 'tuple()';
  if (text.startsWith('literal_string')) return 'string literal';
  let plain = text
    .replace(/literal_string (hex)?"(\\.|[^"])*"/g, 'string literal')
    .replace(/^type\((contract super \w+)\)$/, '$1')
    .replace(/\b(contract super|contract|library|struct|enum) | (ref|pointer|slice)\b/g, '')
    .replace(/(int|rational)_const/g, 'const')
    .replace(/\(\d+ digits omitted\)\.\.\./g, '')
    .replaceAll(' / ', '/');
  const inner = plain.indexOf('function');
  if (inner >= 0) plain = `${plain.slice(0, inner)}function`;
  // Locations mean nothing in a type that is only named, or within a mapping.
  return /type\(|mapping/.test(plain) ? plain.replace(/ (storage|memory|calldata)/g, '') : plain;
}

/** Compares our reading of the sources with the compiler's. Returns what was compared, and each difference. */
export function compareWithSolc(texts, compiler = 'solc') {
  const sources = loadRecordSources({ sources: texts, solc: require(compiler).version().split('+')[0] });
  const output = compile(Object.fromEntries(sources.units.map(({ file }) => [file.path, file.text])), compiler);
  const semantics = createSemantics(sources);
  const counts = { references: 0, types: 0, calls: 0, yul: 0, linearizations: 0, layouts: 0, signatures: 0 };
  const differences = [];
  const declarations = new Map();
  const files = sources.units.map((unit) => {
    // The compiler counts bytes.
    const offsets = [0];
    for (const byte of Buffer.from(unit.file.text))
      offsets.push(offsets.at(-1) + (byte >= 0xf0 ? 2 : byte >> 6 === 2 ? 0 : 1));
    const spanOf = (src) => {
      const [start, length] = src.split(':').map(Number);
      return [offsets[start], offsets[start + length]];
    };
    const nodes = solcNodes(output.sources[unit.file.path].ast);
    for (const node of nodes) {
      if (node.nodeType === 'ImportDirective') declarations.set(node.id, node.absolutePath);
      else if ('name' in node && !node.nodeType.startsWith('Identifier')) {
        declarations.set(node.id, `${unit.file.path}:${spanOf(node.src)[0]}`);
      }
    }
    return { unit, nodes, spanOf, bindings: bindUnit(semantics, unit) };
  });
  const placeOf = (reference) => {
    if (!reference) return 'nothing';
    if (reference.kind === 'Builtin') return 'builtin';
    return reference.kind === 'SourceUnit' ? reference.file.path : `${reference.unit.file.path}:${reference.start}`;
  };

  for (const { unit, nodes, spanOf, bindings } of files) {
    const ours = nodesOf(unit);
    for (const node of ours) if (node.kind === 'VariableDeclaration') semantics.typeOfVariable(node);
    for (const owner of ours)
      if (owner.kind === 'ContractDefinition' || owner === unit) semantics.attachments.writtenIn(owner);
    const facts = bindings ?? semantics.bindingsOf(unit);
    const bySpan = new Map(ours.filter((node) => 'id' in node).map((node) => [`${node.start},${node.end}`, node]));
    const check = (what, node, actual, expected) => {
      counts[what]++;
      if (actual === expected) return;
      const where = `${unit.file.path}:${unit.file.position(node.start).line}`;
      differences.push(`${what} ${where} ${unit.file.slice(node).slice(0, 60)}: ${actual}, not ${expected}`);
    };
    const skipped = new Set();
    for (const theirs of nodes) {
      const [start, end] = spanOf(theirs.src);
      if (theirs.nodeType === 'ImportDirective') for (const { foreign } of theirs.symbolAliases) skipped.add(foreign);
      if (theirs.nodeType === 'FunctionCall') {
        // The inner calls of `f.value(1)()` have no binding of their own.
        for (let inner = theirs.expression; /^(value|gas)$/.test(inner.expression?.memberName) && inner.arguments; ) {
          skipped.add(inner).add(inner.expression);
          inner = inner.expression.expression;
        }
      }
      if (theirs.nodeType === 'ContractDefinition') {
        const contract = unit.members.find((member) => member.start === start);
        const order = semantics.contract(contract).linearization.map(placeOf);
        check(
          'linearizations',
          contract,
          order.join(),
          theirs.linearizedBaseContracts.map((id) => declarations.get(id)).join(),
        );
        compareContract(semantics, contract, output.contracts[unit.file.path][contract.name], check);
      }
      for (const entry of theirs.externalReferences ?? []) {
        const { src, declaration, isSlot, isOffset, suffix } =
          typeof entry.src === 'string' ? entry : Object.values(entry)[0];
        const node = bySpan.get(spanOf(src).join());
        const reference = facts.yulReferenceOf(node);
        const expected = suffix ?? (isSlot ? 'slot' : isOffset ? 'offset' : undefined);
        check(
          'yul',
          node,
          `${placeOf(reference?.target)} ${reference?.suffix}`,
          `${declarations.get(declaration)} ${expected}`,
        );
      }
      const isPath = theirs.nodeType === 'IdentifierPath' || theirs.nodeType === 'UserDefinedTypeName';
      const isName = isPath || theirs.nodeType === 'Identifier' || theirs.nodeType === 'MemberAccess';
      if (skipped.has(theirs) || theirs.pathNode || !(isName || 'isPure' in theirs)) continue;
      // The compiler counts the parenthesis of `payable(` as part of the name.
      const node = bySpan.get(`${start},${unit.file.text[end - 1] === '(' ? end - 1 : end}`);
      if (!node) {
        check('types', { start, end }, 'no node', theirs.nodeType);
        continue;
      }
      if (isName) {
        const reference = facts.referenceOf(node);
        // Old compilers do not say which enum value a member is.
        const unstated = reference?.kind === 'EnumValue' && !theirs.referencedDeclaration;
        if (!unstated)
          check('references', node, placeOf(reference), declarations.get(theirs.referencedDeclaration) ?? 'builtin');
      }
      if (node.kind === 'Binary' || node.kind === 'Unary') {
        const operator = facts.operatorOf(node);
        if (operator || theirs.function)
          check('references', node, placeOf(operator), declarations.get(theirs.function));
      }
      if (node.kind === 'Call') {
        const { kind } = facts.callOf(node).target;
        check('calls', node, kind === 'unknown' ? kind : (CALL_KINDS[kind] ?? 'functionCall'), theirs.kind);
      }
      const expected = theirs.typeDescriptions?.typeString;
      if (node.kind !== 'NamePath' && expected)
        check('types', node, simplify(spell(facts.typeOf(node))), simplify(expected));
    }
  }
  for (const { file, line, message } of [...sources.problems, ...semantics.problems])
    differences.push(`problem ${file}:${line} ${message}`);
  return { counts, differences };
}

function compareContract(semantics, contract, compiled, check) {
  for (const [space, layout] of [
    ['storage', compiled.storageLayout],
    ['transient', compiled.transientStorageLayout],
  ]) {
    if (!layout) continue;
    const describe = (entries) =>
      entries.map(({ variable, slot, offset, bytes }) => [variable.name, slot, offset, bytes]).join(' ');
    const stated = (entries) =>
      entries.map(({ label, slot, offset, type }) => [label, slot, offset, layout.types[type].numberOfBytes]).join(' ');
    const entries = semantics.storageLayout(contract, space);
    check('layouts', contract, describe(entries), stated(layout.storage));
    for (const [index, { variable }] of entries.entries()) {
      const type = semantics.typeOfVariable(variable);
      const members = layout.types?.[layout.storage[index]?.type]?.members;
      if (members) check('layouts', variable, describe(semantics.structLayout(type.definition)), stated(members));
    }
  }
  const { functions, stateVariables } = semantics.contract(contract);
  const signatures = [...functions, ...stateVariables]
    .filter(({ visibility, name }) => name && (visibility === 'public' || visibility === 'external'))
    .map((each) => semantics.signatureOf(each));
  check(
    'signatures',
    contract,
    [...new Set(signatures)].sort().join(' '),
    Object.keys(compiled.evm.methodIdentifiers).sort().join(' '),
  );
}
