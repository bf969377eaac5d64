import { Effect } from '../../../analysis/footprint.ts';
import { GAS } from '../../../core/gas.ts';
import { quote } from '../../evidence.ts';
import type { Body } from '../body.ts';
import { removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { actionsOf, disturbs, footprintOf } from '../order.ts';
import { addressOf, isHarmless, keyOf } from './loads.ts';
import { type Store, storesIn } from './stores.ts';

const isPlain = ({ change }: Store) => change.operator === undefined || change.operator === 'delete';

function isOverwritten(body: Body, first: Store, second: Store): boolean {
  const region = actionsOf(body).regionOf(first.place);
  const between = footprintOf(body, { start: first.statement.end, end: second.statement.end });
  if (!region || between.mayObserve(region) || between.has(Effect.Leaves)) return false;
  const address = addressOf(body, first.place);
  if (!address.isRepeatable || disturbs(body, between.add(footprintOf(body, first.statement)), address)) return false;
  const { optimizes, viaIR } = body.compiler;
  return !(optimizes && viaIR);
}

export const overwrittenStore = gasRule({
  id: 'overwritten-store',
  severity: 'info',
  level: 'safe',
  title: 'A store is overwritten before anything can read it',
  explanation:
    'No read, call or early exit lies between the two assignments, so the first only costs gas. Via-IR removes it; the legacy pipeline mostly does not.',
  remedy: 'Remove the first assignment, unless it was meant for another variable.',
  bad: `contract Window {
    uint256 private closesAt;

    function open(uint256 length) external {
        closesAt = block.timestamp; // finding
        closesAt = block.timestamp + length;
    }
}
`,
  good: `contract Window {
    uint256 private closesAt;

    function open(uint256 length) external {
        closesAt = block.timestamp + length;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const latest = new Map<string, Store>();
    for (const second of storesIn(body).filter(isPlain)) {
      const key = `${second.block.start} ${keyOf(body, second.place)}`;
      const first = latest.get(key);
      latest.set(key, second);
      if (!first || !isOverwritten(body, first, second)) continue;
      const { statement, place, change } = first;
      report({
        at: body.at(statement),
        message: `${quote(body.at(place))} is stored again before this value can be read.`,
        steps: [{ at: body.at(second.statement), message: 'overwrites it' }],
        saving: { call: GAS.warmWrite },
        rewrite() {
          const operands = change.kind === 'Assignment' ? [place, change.value] : [place];
          if (!operands.every((operand) => isHarmless(footprintOf(body, operand))))
            return 'working out its slot or its value may revert or have an effect';
          return {
            level: 'safe',
            summary: `Drop the overwritten store to ${quote(body.at(place))}`,
            edits: [removeStatement(body, statement)],
            affects: [body.at({ start: statement.start, end: second.statement.end })],
          };
        },
      });
    }
  },
});
