import type { Named } from '../syntax/tree.ts';
import type { Type } from './types.ts';

export function qualifiedName({ container, name }: Named): string {
  return container ? `${container.name}.${name}` : name;
}

/** A type as it is written in source, without data locations. */
export function typeToString(type: Type): string {
  switch (type.kind) {
    case 'unknown':
    case 'bool':
    case 'bytes':
    case 'string':
      return type.kind;
    case 'address':
      return type.payable ? 'address payable' : 'address';
    case 'integer':
      return `${type.signed ? 'int' : 'uint'}${type.bits}`;
    case 'fixedPoint':
      return `${type.signed ? 'fixed' : 'ufixed'}${type.bits}x${type.decimals}`;
    case 'fixedBytes':
      return `bytes${type.size}`;
    case 'rational':
      return type.denominator === 1n ? `${type.numerator}` : `${type.numerator}/${type.denominator}`;
    case 'stringLiteral':
      return 'string literal';
    case 'array':
      return `${typeToString(type.element)}[${type.length ?? ''}]`;
    case 'mapping':
      return `mapping(${typeToString(type.key)} => ${typeToString(type.value)})`;
    case 'struct':
    case 'enum':
    case 'valueType':
    case 'contract':
      return qualifiedName(type.definition);
    case 'function': {
      const mutability = type.mutability === 'nonpayable' ? '' : ` ${type.mutability}`;
      const returns = type.returns.length > 0 ? ` returns (${listToString(type.returns)})` : '';
      return `function (${listToString(type.parameters)})${type.external ? ' external' : ''}${mutability}${returns}`;
    }
    case 'tuple':
      return `(${listToString(type.components)})`;
    case 'type':
      return typeToString(type.of);
    case 'metaType':
      return `type(${typeToString(type.of)})`;
    case 'module':
      return `module "${type.unit.file.path}"`;
    case 'magic':
      return type.name;
  }
}

function listToString(types: (Type | undefined)[]): string {
  return types.map((type) => (type ? typeToString(type) : '')).join(',');
}
