import { GAS } from '../../../core/gas.ts';
import { contains, type Span } from '../../../core/source-file.ts';
import type { FunctionDefinition, Mutability, Statement } from '../../../syntax/tree.ts';
import { nameLocation } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { afterTrailingComment } from '../editing/indentation.ts';
import { addMemberAfter } from '../editing/members.ts';
import { freshMember } from '../editing/names.ts';
import { gasRule } from '../gas-rule.ts';
import { holdersOf, type Mention, mentionsIn, mentionsOf, mentionsWithin } from '../mentions.ts';
import { actionsOf } from '../order.ts';
import { namesakesOf } from './overrides.ts';

const FEWEST_USES = 3;
const BYTES = { check: 45, call: 8 };
const CALL = 24;

/** The uses in the one contract that has most of them. */
function usesOf({ program }: Body, modifier: FunctionDefinition): Mention[] {
  const all = mentionsOf(program, modifier);
  const holders = new Set(all.flatMap(({ body }) => holdersOf(body)));
  const byHolder = [...holders].map((holder) => all.filter(({ body }) => holdersOf(body).includes(holder)));
  return byHolder.sort((first, second) => second.length - first.length)[0] ?? [];
}

function mutabilityOf(body: Body, modifier: FunctionDefinition, part: Span): Mutability {
  const users = mentionsOf(body.program, modifier).map(
    ({ body: { owner } }) => owner.kind === 'FunctionDefinition' && owner.mutability,
  );
  if (users.includes('pure')) return 'pure';
  const callsWriter = mentionsWithin(body, part).some(
    ({ declaration }) =>
      declaration.kind === 'FunctionDefinition' &&
      declaration.mutability !== 'view' &&
      declaration.mutability !== 'pure',
  );
  const onlyLooks = actionsOf(body)
    .within(part)
    .every(({ node, footprint }) => node.kind === 'VariableDeclaration' || footprint.isInert);
  return users.includes('view') || (onlyLooks && !callsWriter) ? 'view' : 'nonpayable';
}

function namesFor(modifier: string): string[] {
  const name = modifier.replace(/^_+/, '');
  const [, subject] = /^(?:only|when|is|if)(?:_|(?=[A-Z]))(.+)$/.exec(name) ?? [];
  const checks = subject && subject.charAt(0).toUpperCase() + subject.slice(1);
  return [...(checks ? [`_check${checks}`, `_require${checks}`] : []), `_${name}Before`];
}

function moveToFunction(body: Body, modifier: FunctionDefinition, part: Span, uses: Mention[]): Rewrite | string {
  const { program, unit } = body;
  const { container } = modifier;
  if (!container || namesakesOf(program, modifier).length > 0) return `${modifier.name} has other versions`;
  const used = new Set(mentionsWithin(body, part).map(({ declaration }) => declaration));
  const parameters = modifier.parameters.filter((parameter) => used.has(parameter));
  if (parameters.some((parameter) => actionsOf(body).isReassigned(parameter))) return 'it assigns a parameter';
  const name = freshMember(program, container, ...namesFor(modifier.name));
  const mutability = mutabilityOf(body, modifier, part);
  const list = parameters.map((parameter) => body.text(parameter)).join(', ');
  const header = `function ${name}(${list}) private${mutability === 'nonpayable' ? '' : ` ${mutability}`} {`;
  const moved = { start: part.start, end: afterTrailingComment(unit, part.end) };
  return {
    level: 'safe',
    summary: `Move the checks of ${modifier.name} to ${name}`,
    edits: [
      replace(unit, moved, `${name}(${parameters.map((parameter) => parameter.name).join(', ')});`),
      addMemberAfter(modifier, [header, `\t${body.text(moved)}`, '}']),
    ],
    introduces: [name],
    affects: uses,
  };
}

/** The statements before the one `_`, if they can stand in a function of their own. */
function openingOf(body: Body, statements: Statement[]): Span | undefined {
  const count = statements.findIndex(({ kind }) => kind === 'Placeholder');
  const [first, last] = [statements[0], statements[count - 1]];
  if (!first || !last || body.all('Placeholder').length > 1) return undefined;
  const part = { start: first.start, end: last.end };
  const keepsLocal = mentionsIn(body).some(
    ({ declaration, node }) => declaration.unit === body.unit && contains(part, declaration) && !contains(part, node),
  );
  return keepsLocal || body.all('Return', part).length + body.all('Assembly').length > 0 ? undefined : part;
}

export const inlinedModifier = gasRule({
  id: 'inlined-modifier',
  severity: 'info',
  level: 'safe',
  title: "A modifier's checks are copied into many functions",
  explanation:
    'The compiler repeats a modifier in every function that has it: about 45 bytes, or 10,000 gas at deployment, for each check and use. A call to a function that holds the checks takes 8 bytes, and costs 24 gas each time it runs.',
  remedy: 'Move what comes before `_` to a private function, and call that from the modifier.',
  replaces: ['forge:unwrapped-modifier-logic'],
  bad: `contract Dials {
    address private immutable owner = msg.sender;
    uint256[3] public dials;

    modifier onlyOwner() { // finding
        require(msg.sender == owner, "not the owner");
        _;
    }

    function setLow(uint256 value) external onlyOwner { dials[0] = value; }
    function setMiddle(uint256 value) external onlyOwner { dials[1] = value; }
    function setHigh(uint256 value) external onlyOwner { dials[2] = value; }
}
`,
  good: `contract Dials {
    address private immutable owner = msg.sender;
    uint256[3] public dials;

    modifier onlyOwner() {
        _checkOwner();
        _;
    }

    function setLow(uint256 value) external onlyOwner { dials[0] = value; }
    function setMiddle(uint256 value) external onlyOwner { dials[1] = value; }
    function setHigh(uint256 value) external onlyOwner { dials[2] = value; }

    function _checkOwner() private view {
        require(msg.sender == owner, "not the owner");
    }
}
`,
  scope: 'body',
  check(body, report) {
    const { owner: modifier } = body;
    if (modifier.kind !== 'FunctionDefinition' || modifier.form !== 'modifier') return;
    const part = openingOf(body, modifier.body?.statements ?? []);
    if (!part) return;
    const checks = body.all('Call', part).filter((call) => /^(?:require|assert)$/.test(body.text(call.callee)));
    const count = checks.length + body.all('If', part).length;
    const uses = count > 0 ? usesOf(body, modifier) : [];
    const deploy = ((uses.length - 1) * count * BYTES.check - uses.length * BYTES.call) * GAS.codeByte;
    if (uses.length < FEWEST_USES || deploy <= CALL * body.compiler.runs) return;
    report({
      at: nameLocation(modifier),
      message: `The checks of ${modifier.name} are copied into ${uses.length} functions.`,
      saving: { call: -CALL, deploy },
      rewrite: () => moveToFunction(body, modifier, part, uses),
    });
  },
});
