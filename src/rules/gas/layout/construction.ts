import type { Program } from '../../../analysis/program.ts';
import { contains, type Span } from '../../../core/source-file.ts';
import type { Owner } from '../../../ir/instructions.ts';
import { constructorOf } from '../../../semantics/semantics.ts';
import type { ContractDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { bodyOf } from '../body.ts';
import { type Mention, mentionsIn, reachedMentions } from '../mentions.ts';
import { finalsOf } from './proxied.ts';

/** The mentions of a variable in code that deployment runs, on either side of the moment it gets its value. */
export interface ConstructionReads {
  /** In one pipeline or the other these may come first, and see zero. */
  early: Mention[];
  late: Mention[];
  /** Whether any is in an initial value or a base's arguments, where compilers before 0.8.21 allow no immutable. */
  isInHeader: boolean;
}

/**
 * `assignment` is the constructor's statement that sets it, if its declaration does not. The legacy pipeline works out
 * all initial values, then the bases' arguments, then runs the constructors; via-IR starts with the arguments, and then
 * takes one contract at a time.
 */
export function constructionReads(
  program: Program,
  variable: VariableDeclaration,
  home: ContractDefinition,
  assignment: { statement: Span; target: Span } | undefined,
): ConstructionReads {
  const reads: ConstructionReads = { early: [], late: [], isInHeader: false };
  const of = (owner: Owner | undefined) => (owner ? mentionsIn(bodyOf(program, owner)) : []);
  for (const { definition, model } of finalsOf(program, home)) {
    const add = (first: Mention[], isEarly: boolean, isHeader: boolean) => {
      const found = reachedMentions(definition, first).filter(({ declaration }) => declaration === variable);
      (isEarly ? reads.early : reads.late).push(...found);
      reads.isInHeader ||= isHeader && found.length > 0;
    };
    const order = model.stateVariables.indexOf(variable);
    for (const [index, other] of model.stateVariables.entries())
      if (other.value && other.mutability !== 'constant') add(of(other), Boolean(assignment) || index <= order, true);
    for (const [index, base] of model.linearization.entries()) {
      const creator = constructorOf(base);
      const inBody = ({ node }: Mention) => creator?.body !== undefined && contains(creator.body, node);
      add([...of(base), ...of(creator).filter((mention) => !inBody(mention))], true, true);
      const statements = of(creator).filter(inBody);
      if (base !== home || !assignment) add(statements, index > model.linearization.indexOf(home), false);
      else {
        const others = statements.filter(({ node }) => !contains(assignment.target, node));
        for (const isEarly of [true, false])
          add(
            others.filter(({ node }) => node.start < assignment.statement.end === isEarly),
            isEarly,
            false,
          );
      }
    }
  }
  return { isInHeader: reads.isInHeader, early: [...new Set(reads.early)], late: [...new Set(reads.late)] };
}
