import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import { release } from '../../../semantics/semantics.ts';
import type { FunctionDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Edit, Rewrite } from '../../rewrite.ts';
import { bodyOf } from '../body.ts';
import { namesakesOf } from '../calls/overrides.ts';
import { replace } from '../editing/edits.ts';
import { freshLocal } from '../editing/names.ts';
import { gasRule } from '../gas-rule.ts';
import { isCompiled, mentionsOf } from '../mentions.ts';
import { bodiesOn, type Route, routesOf } from './carriers.ts';
import { CUSTOM_ERRORS, errorFor, TOO_OLD } from './declarations.ts';
import { failWith } from './failing.ts';
import { decodingRefusal } from './messages.ts';

const MEMORY_SAFE_FLAG = release(8, 13);
/** Building the string in memory, which every call pays. */
const SAVING = { call: 70, bytes: 30 };

/** Gives the parameter its new type and name, in the documentation above the function too. */
function retype(parameter: VariableDeclaration, owner: FunctionDefinition, name: string): Edit[] {
  const { unit, container } = owner;
  const { members } = container ?? unit;
  const start = members[members.indexOf(owner) - 1]?.end ?? container?.nameStart ?? 0;
  const documented = [...unit.file.text.slice(start, owner.start).matchAll(/(?<=@param\s+|`)[\w$]+/g)]
    .filter(([word]) => word === parameter.name)
    .map(({ index }) => replace(unit, { start: start + index, end: start + index + parameter.name.length }, name));
  return [...documented, replace(unit, parameter, `bytes4 ${name}`)];
}

function passSelectors(program: Program, route: Route): Rewrite | string {
  const { carriers, starts, ends } = route;
  const bodies = bodiesOn(program, route);
  if (bodies.some(({ compiler }) => compiler.lowest < CUSTOM_ERRORS)) return TOO_OLD;
  const refusal = bodies.map(decodingRefusal).find(Boolean);
  if (refusal) return refusal;
  if (route.isOpen || starts.some(({ text }) => !text)) return 'not every caller passes a fixed message';
  const edits: Edit[] = [];
  for (const [parameter, owner] of carriers) {
    if (
      owner.virtual ||
      namesakesOf(program, owner).some((other) => other.parameters.length === owner.parameters.length)
    )
      return `${owner.name} has, or may get, other versions`;
    const isNamed = mentionsOf(program, owner).some(({ body, node }) => {
      const call = body.parentOf(node);
      return call?.kind === 'Call' && call.names;
    });
    if (isNamed) return `${owner.name} is called with named arguments`;
    const body = bodyOf(program, owner);
    const isOnly = [...carriers.values()].filter((other) => other === owner).length === 1;
    const name = freshLocal(body, isOnly ? 'errorSelector' : `${parameter.name}Selector`);
    const assembly = body.compiler.lowest >= MEMORY_SAFE_FLAG ? 'assembly ("memory-safe")' : 'assembly';
    edits.push(...retype(parameter, owner, name));
    for (const { node } of mentionsOf(program, parameter)) {
      const check = ends.find(({ message }) => message === node);
      const failure = [`${assembly} {`, `\tmstore(0, ${name})`, '\trevert(0, 4)', '}'];
      edits.push(...(check ? failWith(check, failure) : [replace(owner.unit, node, name)]));
    }
  }
  const errors = starts.map(({ body, argument, text = '' }) => {
    const error = errorFor(body, text);
    edits.push(replace(body.unit, argument, `${error.name}.selector`));
    return error;
  });
  return {
    level: 'errors',
    summary: `Pass custom errors to ${listOf([...carriers.values()].map(({ name }) => name))}`,
    edits,
    shared: errors.flatMap(({ shared }) => shared),
    introduces: errors.flatMap(({ name, shared }) => (shared.length > 0 ? name : [])),
  };
}

export const passedMessage = gasRule({
  id: 'passed-revert-string',
  severity: 'info',
  level: 'errors',
  title: 'A revert string is passed to a helper on every call',
  explanation:
    'A message for a helper, as in `sub(a, b, "...")` or `functionCall(data, "...")`, is built in memory before the helper knows whether it is needed. That costs about 70 gas in every call that succeeds, and 55 bytes of code or more.',
  remedy: "Pass a custom error's selector, or make the check where the helper is called.",
  bad: `contract Jar {
    uint256 public held;

    function take(uint256 amount) external {
        held = less(held, amount, "Jar: too much"); // finding
    }

    function less(uint256 a, uint256 b, string memory reason) private pure returns (uint256) {
        require(b <= a, reason);
        return a - b;
    }
}
`,
  good: `contract Jar {
    error JarTooMuch();

    uint256 public held;

    function take(uint256 amount) external {
        if (amount > held) revert JarTooMuch();
        held -= amount;
    }
}
`,
  scope: 'unit',
  check(unit, report, program) {
    for (const route of routesOf(program)) {
      const paid = route.starts.filter(({ body, text }) => text && isCompiled(body));
      const [first] = paid;
      if (first?.body.unit !== unit || first.body.compiler.highest < CUSTOM_ERRORS) continue;
      const bytes = paid.reduce((sum, { text = '' }) => sum + Buffer.byteLength(text) + SAVING.bytes, 0);
      report({
        at: first.body.at(first.argument),
        message: 'This message is built in memory on every call, whether or not the helper reverts with it.',
        saving: { call: SAVING.call, deploy: bytes * GAS.codeByte },
        rewrite: () => passSelectors(program, route),
      });
    }
  },
});
