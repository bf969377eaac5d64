import { GAS } from '../../../core/gas.ts';
import type { Owner } from '../../../ir/instructions.ts';
import type { Call, ContractDefinition, FunctionDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import { Does } from '../../traits.ts';
import { type Body, bodyOf } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { gasRule } from '../gas-rule.ts';
import { isValueType } from '../layout/fixed-variables.ts';
import { finalsOf, proxySign } from '../layout/proxied.ts';
import { mentionsIn, reachedMentions } from '../mentions.ts';
import { namesakesOf } from './overrides.ts';

const SAVING = { call: 500, deploy: 110 * GAS.codeByte };

/** Whether, in any heir, it may tell a message from a jump: by `msg`, or in assembly, which can also end the call. */
function noticesMessage({ program }: Body, home: ContractDefinition, callee: FunctionDefinition): boolean {
  return finalsOf(program, home).some(({ definition }) => {
    const target = program.semantics.dispatch(definition, callee);
    const code = new Set<Owner>([target]);
    reachedMentions(definition, mentionsIn(bodyOf(program, target)), code);
    return [...code].some((owner) => {
      const { nodes, bindings } = bodyOf(program, owner);
      return (
        (owner.kind === 'FunctionDefinition' && (!owner.body || owner.damaged)) ||
        nodes.some(
          (node) =>
            node.kind === 'Assembly' ||
            (node.kind === 'Identifier' && /^(?:msg|selfdestruct|suicide)$/.test(node.name)) ||
            (node.kind === 'MemberAccess' && node.name === 'delegatecall') ||
            (node.kind === 'Invocation' && !bindings.referenceOf(node.path)) ||
            (node.kind === 'Call' && /^(?:unknown|pointer)$/.test(bindings.callOf(node).target.kind)),
        )
      );
    });
  });
}

function callDirectly(
  body: Body,
  home: ContractDefinition,
  call: Call,
  callee: FunctionDefinition | VariableDeclaration,
): Rewrite | string {
  const { program, unit } = body;
  const { name } = callee;
  const sign = proxySign(program, home);
  if (sign) return 'behind a proxy the call may reach other code';
  if (body.all('VariableDeclaration').some((local) => local.name === name)) return `a local hides ${name}`;
  const isWhileDeploying = finalsOf(program, home).some(({ deployment }) =>
    deployment?.frames.some(({ owner }) => owner === body.owner),
  );
  if (isWhileDeploying) return 'deployment runs this code, and there the call fails';
  const variables = callee.kind === 'VariableDeclaration' ? [callee] : [...callee.parameters, ...callee.returns];
  if (!variables.every((variable) => isValueType(program.semantics.typeOfVariable(variable))))
    return 'the call copies or takes apart its data, and a direct use would not';
  const summary = `Use ${name} directly`;
  if (callee.kind === 'VariableDeclaration') return { level: 'safe', summary, edits: [replace(unit, call, name)] };
  if (callee.visibility !== 'public') return `${name} would have to be public`;
  const signature = program.semantics.signatureOf(callee);
  if (namesakesOf(program, callee).some((other) => program.semantics.signatureOf(other) !== signature))
    return `${name} is overloaded`;
  return { level: 'safe', summary, edits: [replace(unit, call.callee, name)] };
}

export const selfCall = gasRule({
  id: 'external-self-call',
  level: 'safe',
  title: 'A contract calls its own function from outside',
  explanation:
    '`this.f()` encodes the arguments, sends a message and dispatches it again: about 500 gas and 100 bytes of code more than a jump. Calls in `try`, with ether or gas, or to code that looks at `msg` are taken to be meant.',
  remedy: 'Call the function, or read the variable, by its name.',
  replaces: ['slither:var-read-using-this'],
  bad: `contract Meter {
    uint256 public total;

    function add(uint256 amount) external {
        total = this.total() + amount; // finding
    }
}
`,
  good: `contract Meter {
    uint256 public total;

    function add(uint256 amount) external {
        total += amount;
    }
}
`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    const { program } = contract;
    for (const { target: account, style, success, span, frame } of trace.calls) {
      const home = frame.owner.container;
      if (style !== 'typed' || success || !account.is('this') || !home) continue;
      const body = bodyOf(program, frame.owner);
      const call = body.all('Call').find(({ start, end }) => start === span.start && end === span.end);
      if (call?.callee.kind !== 'MemberAccess' || body.text(call.callee.base) !== 'this') continue;
      const { target } = body.bindings.callOf(call);
      if (target.kind !== 'external') continue;
      const callee = target.definition;
      if (callee.kind === 'FunctionDefinition' && noticesMessage(body, home, callee)) continue;
      report({
        at: body.at(call),
        message: `${quote(body.at(call))} sends a message to the contract itself, where a direct use would do.`,
        severity: trace.acts ? 'gas' : 'info',
        cause: callee,
        weight: trace.acts ? 0.25 : 0,
        saving: SAVING,
        rewrite: () => callDirectly(body, home, call, callee),
      });
    }
  },
});
