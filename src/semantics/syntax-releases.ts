import type { FunctionDefinition, Member, SourceUnit, Statement } from '../syntax/tree.ts';
import type { Release, ReleaseRange } from './model.ts';
import { NEWEST_RELEASE, OLDEST_RELEASE, release } from './release.ts';
import { forEachStatement } from './statement-walk.ts';

/** The compilers that accept the constructs in a unit. The range is empty if it mixes eras. */
export function releasesBySyntax(unit: SourceUnit): ReleaseRange {
  const evidence = new Evidence();
  for (const member of unit.members) {
    if (member.kind !== 'ContractDefinition') {
      evidence.since(member.kind === 'FunctionDefinition' ? release(7, 1) : release(6));
      evidence.member(member);
      continue;
    }
    if (member.abstract) evidence.since(release(6));
    if (member.layoutBase) evidence.since(release(8, 29));
    for (const inner of member.members) evidence.member(inner);
  }
  return { lowest: evidence.lowest, highest: evidence.highest };
}

class Evidence {
  lowest = OLDEST_RELEASE;
  highest = NEWEST_RELEASE;

  since(first: Release): void {
    this.lowest = Math.max(this.lowest, first);
  }

  member(member: Member): void {
    if (member.kind === 'FunctionDefinition') this.function(member);
    else if (member.kind === 'ErrorDefinition') this.since(release(8, 4));
    else if (member.kind === 'ValueTypeDefinition') this.since(release(8, 8));
    else if (member.kind === 'VariableDeclaration') {
      if (member.overrides) this.since(release(6));
      if (member.mutability === 'immutable') this.since(release(6, 5));
      if (member.mutability === 'transient') this.since(release(8, 27));
    }
  }

  private until(last: Release): void {
    this.highest = Math.min(this.highest, last);
  }

  private function(definition: FunctionDefinition): void {
    const { form, unit, start } = definition;
    if (definition.virtual || definition.overrides) this.since(release(6));
    if (form === 'constructor' || form === 'fallback' || form === 'receive') {
      const oldSpelling = unit.file.text.startsWith('function', start);
      if (form === 'constructor' && oldSpelling) this.until(release(4, 26));
      else if (form === 'constructor') this.since(release(4, 22));
      else if (oldSpelling) this.until(release(5, 17));
      else this.since(release(6));
    }
    if (form === 'function' && definition.container && !definition.visibilityStated && !definition.damaged) {
      this.until(release(4, 26));
    }
    if (definition.body) forEachStatement(definition.body, (statement) => this.statement(statement));
  }

  private statement(statement: Statement): void {
    if (statement.kind === 'Throw') this.until(release(4, 26));
    else if (statement.kind === 'Emit') this.since(release(4, 21));
    else if (statement.kind === 'Try') this.since(release(6));
    else if (statement.kind === 'Revert') this.since(release(8, 4));
    else if (statement.kind === 'Block' && statement.unchecked) this.since(release(8));
    else if (statement.kind === 'VariableStatement' && statement.variables.some((each) => each && !each.typeName)) {
      this.until(release(4, 26));
    }
  }
}
