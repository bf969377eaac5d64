import { loadRecordSources } from '../../src/project/record.ts';
import { createSemantics } from '../../src/semantics/semantics.ts';

/** Every node of a tree, parents first. */
export function nodesOf(root) {
  const nodes = [];
  const pending = [root];
  while (pending.length > 0) {
    const node = pending.pop();
    if (node.kind) nodes.push(node);
    for (const [key, value] of Object.entries(node).reverse()) {
      if (value && typeof value === 'object' && !['unit', 'container', 'file', 'problems'].includes(key))
        pending.push(value);
    }
  }
  return nodes;
}

/** Binds everything in a unit, and returns its bindings. */
export function bindUnit(semantics, unit) {
  return unit.members
    .flatMap((each) => [each, ...(each.members ?? [])])
    .filter(({ kind }) => ['ContractDefinition', 'FunctionDefinition', 'VariableDeclaration'].includes(kind))
    .map((member) => semantics.bind(member))[0];
}

/** Reads and binds one text, or several by path. Nodes are then found by their source text. */
export function analyse(input, solc?: string) {
  const sources = loadRecordSources({ sources: typeof input === 'string' ? { 'Main.sol': input } : input, solc });
  const semantics = createSemantics(sources);
  const bindings = new Map(sources.units.map((unit) => [unit, bindUnit(semantics, unit)]));
  const find = (matches, wanted) => {
    for (const unit of sources.units) {
      const node = nodesOf(unit).find((each) => matches(each, unit));
      if (node) return { node, bindings: bindings.get(unit) };
    }
    throw new Error(`No node for ${wanted}`);
  };
  const written = (text) =>
    find(
      (node, unit) => node.id !== undefined && node.end - node.start === text.length && unit.file.slice(node) === text,
      text,
    );
  const ask = (method) => (text) => {
    const found = written(text);
    return found.bindings[method](found.node);
  };
  return {
    sources,
    semantics,
    typeOf: ask('typeOf'),
    referenceOf: ask('referenceOf'),
    callOf: ask('callOf'),
    yulReferenceOf: ask('yulReferenceOf'),
    /** By `name` or `Contract.name`. */
    declaration: (path) =>
      find((node) => 'nameStart' in node && [node.name, `${node.container?.name}.${node.name}`].includes(path), path)
        .node,
  };
}
