import { LIMITS } from '../core/limits.ts';
import type { ErrorDefinition, EventDefinition, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { DeclaredTypes } from './declared-types.ts';
import { isStorageReference } from './type-factory.ts';
import { typeToString } from './type-text.ts';
import type { Type } from './types.ts';

/** Structs that hold structs multiply, and may hold themselves; no signature that compiles has this many parts. */
const MOST_PARTS = 20_000;

export function signatureOf(
  declared: DeclaredTypes,
  definition: FunctionDefinition | VariableDeclaration | EventDefinition | ErrorDefinition,
): string | undefined {
  if (definition.kind === 'FunctionDefinition' && definition.form !== 'function') return undefined;
  const inLibrary = definition.kind === 'FunctionDefinition' && definition.container?.form === 'library';
  let parts = 0;

  const spellList = (types: Type[], depth: number): string | undefined => {
    const texts: string[] = [];
    for (const type of types) {
      const text = spell(type, depth);
      if (text === undefined) return undefined;
      texts.push(inLibrary && isStorageReference(type) ? `${text} storage` : text);
    }
    return `(${texts.join()})`;
  };

  // A library's functions go by the names of their types, not by how those are encoded.
  const spell = (type: Type, depth: number): string | undefined => {
    if (++parts > MOST_PARTS || depth > LIMITS.nesting) return undefined;
    switch (type.kind) {
      case 'unknown':
        return undefined;
      case 'address':
      case 'function':
        return type.kind;
      case 'valueType':
        return spell(type.underlying, depth);
      case 'array': {
        const element = spell(type.element, depth + 1);
        return element && `${element}[${type.length ?? ''}]`;
      }
      case 'contract':
        return inLibrary ? typeToString(type) : 'address';
      case 'enum':
        return inLibrary ? typeToString(type) : 'uint8';
      case 'struct':
        return inLibrary ? typeToString(type) : spellList(declared.ofVariables(type.definition.fields), depth + 1);
      case 'mapping':
        return inLibrary && spell(type.key, depth + 1) && spell(type.value, depth + 1) ? typeToString(type) : undefined;
      default:
        return typeToString(type);
    }
  };

  const types =
    definition.kind === 'VariableDeclaration'
      ? declared.ofExternal(definition).parameters
      : declared.ofVariables(definition.parameters);
  const list = spellList(types, 0);
  return list && definition.name + list;
}
