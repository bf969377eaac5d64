import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { GAS } from '../../../core/gas.ts';
import type { Type } from '../../../semantics/types.ts';
import type { StructDefinition } from '../../../syntax/tree.ts';
import { listOf, nameLocation } from '../../evidence.ts';
import { gasRule } from '../gas-rule.ts';
import { layoutAdvice } from './advice.ts';
import { packed, sizeIn, slotsOf } from './slots.ts';

const MOST_FIELDS = 200;

function storedStructs({ model, program: { semantics } }: ContractAnalysis): StructDefinition[] {
  const structs = new Set<StructDefinition>();
  const types: Type[] = model.stateVariables.map((variable) => semantics.typeOfVariable(variable));
  for (const type of types) {
    if (type.kind === 'mapping') types.push(type.value);
    else if (type.kind === 'array') types.push(type.element);
    else if (type.kind === 'struct' && !structs.has(type.definition)) {
      structs.add(type.definition);
      types.push(...type.definition.fields.map((field) => semantics.typeOfVariable(field)));
    }
  }
  return [...structs];
}

export const unpackedStruct = gasRule({
  id: 'unpacked-struct',
  title: 'A stored struct takes more slots than its fields need',
  explanation:
    'Neighbouring fields share a storage slot when they fit in 32 bytes together. Each further slot costs up to 22,100 gas to fill, for every entry, and 2,100 to read.',
  remedy:
    'Put the small fields next to each other. Getters, encodings, hashes and constructors by position follow the order of the fields, so `optimize` leaves this to you.',
  bad: `contract Orders {
    struct Order { // finding
        address maker;
        uint256 amount;
        bool isFilled;
    }

    mapping(uint256 => Order) public orders;

    function place(uint256 id, uint256 amount) external {
        orders[id] = Order({maker: msg.sender, amount: amount, isFilled: false});
    }
}
`,
  good: `contract Orders {
    struct Order {
        address maker;
        bool isFilled;
        uint256 amount;
    }

    mapping(uint256 => Order) public orders;

    function place(uint256 id, uint256 amount) external {
        orders[id] = Order({maker: msg.sender, amount: amount, isFilled: false});
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    const { program, definition, isWhole } = contract;
    const { semantics } = program;
    for (const struct of isWhole ? storedStructs(contract) : []) {
      const fields = semantics.structLayout(struct);
      const isKnown = struct.fields.every((field) => semantics.typeOfVariable(field).kind !== 'unknown');
      if (!isKnown || fields.length > MOST_FIELDS) continue;
      const groups = packed(fields, sizeIn);
      const spared = new Set(slotsOf(fields.map(sizeIn))).size - groups.length;
      const apart = groups.find((group) => group.some(({ slot }) => slot !== group[0]?.slot));
      if (spared <= 0 || !apart) continue;
      report(
        layoutAdvice(program, definition, {
          at: nameLocation(struct),
          message: `${struct.name} would take ${spared === 1 ? 'one slot' : `${spared} slots`} less with its small fields together, such as ${listOf(apart.map(({ variable }) => variable.name))}.`,
          weight: spared,
          saving: { call: spared * GAS.coldRead },
        }),
      );
    }
  },
});
