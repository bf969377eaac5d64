import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import type { Expression, FunctionDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { type Body, bodyOf } from '../body.ts';
import { isExternal, type Mention, mentionsOf, userBodies } from '../mentions.ts';
import { type Check, checksOf, textOf } from './messages.ts';

/** String parameters that only hand a message on, from callers to the checks that revert with it. */
export interface Route {
  carriers: Map<VariableDeclaration, FunctionDefinition>;
  /** The arguments that start it. `text` is undefined for one that is computed. */
  starts: { body: Body; argument: Expression; text: string | undefined }[];
  ends: Check[];
  /** A carrier's function is used as a value, so there are callers that cannot be seen. */
  isOpen: boolean;
}

/** The arguments that go with a mention of a function or modifier, in the order of its parameters. */
function argumentsAt({ body, node }: Mention): Expression[] | undefined {
  const parent = body.parentOf(node);
  if (parent?.kind === 'Invocation') return parent.arguments;
  return parent?.kind === 'Call' && parent.callee === node ? body.bindings.callOf(parent).arguments : undefined;
}

/** The parameter of an internal function that receives the expression. */
function receiverOf({ body, node }: Mention): VariableDeclaration | undefined {
  const parent = body.parentOf(node);
  const binding = parent?.kind === 'Call' ? body.bindings.callOf(parent) : undefined;
  if (binding?.target.kind !== 'internal') return undefined;
  return binding.target.definition.parameters[binding.arguments.indexOf(node as Expression)];
}

const checkAt = ({ body, node }: Mention) => checksOf(body).find(({ message }) => message === node);

function findCarriers(program: Program): Map<VariableDeclaration, FunctionDefinition> {
  const carriers = new Map<VariableDeclaration, FunctionDefinition>();
  for (const { owner } of userBodies(program)) {
    if (owner.kind !== 'FunctionDefinition' || isExternal(owner) || owner.form === 'constructor') continue;
    for (const parameter of owner.parameters) {
      const isString =
        program.semantics.typeOfVariable(parameter).kind === 'string' && parameter.location !== 'storage';
      if (isString && mentionsOf(program, parameter).length > 0) carriers.set(parameter, owner);
    }
  }
  const handsOn = (mention: Mention) => checkAt(mention) ?? carriers.get(receiverOf(mention) as VariableDeclaration);
  for (let count = -1; count !== carriers.size; ) {
    count = carriers.size;
    for (const parameter of carriers.keys())
      if (!mentionsOf(program, parameter).every(handsOn)) carriers.delete(parameter);
  }
  return carriers;
}

function findRoutes(program: Program): Route[] {
  const all = findCarriers(program);
  const routes: Route[] = [];
  for (const [first, firstOwner] of all) {
    if (routes.some(({ carriers }) => carriers.has(first))) continue;
    const route: Route = { carriers: new Map([[first, firstOwner]]), starts: [], ends: [], isOpen: false };
    const join = (parameter: VariableDeclaration | undefined) => {
      const owner = parameter && all.get(parameter);
      return owner && route.carriers.set(parameter, owner);
    };
    for (const [parameter, owner] of route.carriers) {
      for (const mention of mentionsOf(program, parameter)) {
        const check = checkAt(mention);
        if (check) route.ends.push(check);
        else join(receiverOf(mention));
      }
      for (const mention of mentionsOf(program, owner)) {
        const { body } = mention;
        const argument = argumentsAt(mention)?.[owner.parameters.indexOf(parameter)];
        if (!argument) route.isOpen = true;
        else if (!join(body.variableOf(argument))) route.starts.push({ body, argument, text: textOf(body, argument) });
      }
    }
    routes.push(route);
  }
  return routes.filter(({ ends }) => ends.length > 0);
}

export const routesOf = (program: Program): Route[] => once(program, findRoutes);

export const bodiesOn = (program: Program, { carriers, starts }: Route): Body[] => [
  ...[...carriers.values()].map((owner) => bodyOf(program, owner)),
  ...starts.map(({ body }) => body),
];
