import { contains } from '../../../core/source-file.ts';
import { release } from '../../../semantics/release.ts';
import { STRINGS_AND_COMMENTS } from '../../../syntax/comments.ts';
import type { ContractDefinition, Expression, Statement, VariableDeclaration } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import type { Body } from '../body.ts';
import { edited, hasComment, replace } from '../editing/edits.ts';
import { indentationAt } from '../editing/indentation.ts';
import { freshMember } from '../editing/names.ts';
import { checksOf, textOf } from '../errors/messages.ts';
import { errorName } from '../errors/wording.ts';
import { gasRule } from '../gas-rule.ts';
import { type Mention, mentionsWithin } from '../mentions.ts';
import { footprintOf } from '../order.ts';
import {
  addFunction,
  type Copies,
  type Copy,
  capitalized,
  copyGroups,
  parameterNames,
  parameterType,
  sharingAdvice,
} from './copies.ts';

interface CheckCopy extends Copy {
  node: Statement;
  /** What it fails with, as a name. */
  failure: string;
  locals: VariableDeclaration[];
  types: string[];
  mentions: Mention[];
}

const FAILURE_BYTES = 26;
const BYTES: Partial<Record<Node['kind'], number>> = { IndexAccess: 18, Call: 4, Binary: 3 };
const STATE_BYTES = 9;
const SPACE_OR_STRING = new RegExp(`\\s+|${STRINGS_AND_COMMENTS.source}`, 'g');

/** `require(condition, ...)`, or `if (condition) revert ...` without an `else`, if it says why it fails. */
function failureOf(body: Body, statement: Statement): string | undefined {
  const isGuard = statement.kind === 'If' && !statement.whenFalse;
  const branch = isGuard ? statement.whenTrue : statement;
  const [only, another] = isGuard && branch.kind === 'Block' ? branch.statements : [branch];
  const nameOf = (error: Expression) => body.text(error).split('.').at(-1);
  if (another) return undefined;
  if (only?.kind === 'Revert') return isGuard ? nameOf(only.call.callee) : undefined;
  const check = checksOf(body).find((other) => other.statement === only);
  if (!check?.message || isGuard === Boolean(check.condition)) return undefined;
  const { message } = check;
  if (message.kind === 'Call' && body.bindings.callOf(message).target.kind === 'error') return nameOf(message.callee);
  const text = textOf(body, message);
  return text === undefined ? undefined : errorName(text).name;
}

function withNames({ body, node, locals, mentions }: Omit<CheckCopy, 'key'>, names: readonly string[]): string {
  const edits = mentions.flatMap((mention) => {
    const name = names[locals.indexOf(mention.declaration as VariableDeclaration)];
    return name === undefined ? [] : replace(body.unit, mention.node, name);
  });
  return edited(body.unit, node, edits);
}

function copyOf(body: Body, node: Statement): CheckCopy | undefined {
  const failure = failureOf(body, node);
  if (!failure || body.isUnchecked(node) || hasComment(body.unit, node)) return undefined;
  const mentions = mentionsWithin(body, node);
  const declarations = mentions.map(({ declaration }) => declaration);
  const callsWriter = declarations.some(
    (found) => found.kind === 'FunctionDefinition' && found.mutability !== 'view' && found.mutability !== 'pure',
  );
  if (callsWriter || !footprintOf(body, node).isInert) return undefined;
  const variables = declarations.filter((found) => found.kind === 'VariableDeclaration');
  const locals = [...new Set(variables.filter(({ role }) => role !== 'state' && role !== 'field'))];
  const types = locals.flatMap((local) => parameterType(body, body.program.semantics.typeOfVariable(local)) ?? []);
  if (types.length < locals.length) return undefined;
  const stored = variables.filter(({ role, mutability }) => role === 'state' && mutability !== 'constant');
  const inner = body.nodes.filter((part) => part.kind in BYTES && contains(node, part as Expression));
  const bytes = inner.reduce((sum, { kind }) => sum + (BYTES[kind] ?? 0), FAILURE_BYTES + stored.length * STATE_BYTES);
  const copy = { body, node, bytes, operands: locals.length, failure, locals, types, mentions };
  const numbers = locals.map((_, index) => `#${index}`);
  const shape = withNames(copy, numbers).replace(SPACE_OR_STRING, (text) => (text.trim() === '' ? '' : text));
  return { key: `${types} ${shape}`, ...copy };
}

function isPure({ body, node, mentions }: CheckCopy): boolean {
  const looksAround = body.all('Identifier', node).some(({ name }) => /^(?:msg|block|tx|this|now|gasleft)$/.test(name));
  const namesOnlyValues = mentions.every(({ declaration: found }) =>
    found.kind === 'VariableDeclaration'
      ? found.mutability === 'constant' || (found.role !== 'state' && found.location !== 'storage')
      : found.kind !== 'FunctionDefinition' || found.mutability === 'pure',
  );
  const asksAccount = body.all('MemberAccess', node).some(({ name }) => /^(?:balance|code|codehash)$/.test(name));
  const callsBlock = body.all('Call', node).some(({ callee }) => /^(?:blockhash|blobhash)$/.test(body.text(callee)));
  const isInPure = body.owner.kind === 'FunctionDefinition' && body.owner.mutability === 'pure';
  return isInPure || (namesOnlyValues && !looksAround && !asksAccount && !callsBlock);
}

function share(home: ContractDefinition, copies: Copies<CheckCopy>) {
  const [first] = copies;
  const { body, node, locals, types } = first;
  const { program } = body;
  const name = freshMember(program, home, `_check${capitalized(first.failure)}`);
  const wanted = locals.map((local) => local.name);
  const names = parameterNames(program, home, wanted);
  const list = types.map((type, index) => `${type} ${names[index]}`).join(', ');
  const indentation = indentationAt(body.unit, node.start);
  const statement = withNames(first, names)
    .split('\n')
    .map((line) => `\t${line.startsWith(indentation) ? line.slice(indentation.length) : line}`);
  if (statement.some((line) => line.endsWith('\\'))) return 'its message goes on in the next line';
  const lines = [`function ${name}(${list}) private ${copies.some(isPure) ? 'pure' : 'view'} {`, ...statement, '}'];
  const calls = copies.map((copy) =>
    replace(body.unit, copy.node, `${name}(${copy.locals.map((local) => local.name).join(', ')});`),
  );
  return {
    summary: `Move ${copies.length} copies of a check to ${name}`,
    edits: [...calls, addFunction(first, lines)],
    introduces: [name],
  };
}

function copiesIn(body: Body): CheckCopy[] {
  if (body.compiler.lowest < release(5)) return [];
  return body
    .all('Block')
    .flatMap(({ statements }) => statements.flatMap((statement) => copyOf(body, statement) ?? []));
}

export const copiedCheck = gasRule({
  id: 'copied-check',
  severity: 'info',
  level: 'safe',
  title: 'One check is written out in many functions',
  explanation:
    'The compiler writes the condition and the failure anew for each copy: about 45 bytes, or 10,000 gas at deployment. A jump to one function that holds the check takes 9 bytes, and costs about 30 gas each time it runs.',
  remedy: 'Move the check to a private function.',
  bad: `contract Lockers {
    mapping(uint256 => address) public renters;
    mapping(uint256 => uint256) public codes;

    function setCode(uint256 id, uint256 code) external {
        require(renters[id] == msg.sender, "not yours"); // finding
        codes[id] = code;
    }

    function pass(uint256 id, address next) external {
        require(renters[id] == msg.sender, "not yours");
        renters[id] = next;
    }

    function codeOf(uint256 id) external view returns (uint256) {
        require(renters[id] == msg.sender, "not yours");
        return codes[id];
    }
}
`,
  good: `contract Lockers {
    mapping(uint256 => address) public renters;
    mapping(uint256 => uint256) public codes;

    function setCode(uint256 id, uint256 code) external {
        _checkRenter(id);
        codes[id] = code;
    }

    function pass(uint256 id, address next) external {
        _checkRenter(id);
        renters[id] = next;
    }

    function codeOf(uint256 id) external view returns (uint256) {
        _checkRenter(id);
        return codes[id];
    }

    function _checkRenter(uint256 id) private view {
        require(renters[id] == msg.sender, "not yours");
    }
}
`,
  scope: 'unit',
  check(unit, report, program) {
    for (const group of copyGroups(program, unit, copiesIn)) {
      const { home, copies } = group;
      const message = `This check is written out ${copies.length} times in ${home.name}.`;
      report(sharingAdvice(group, message, (tested) => share(home, tested)));
    }
  },
});
