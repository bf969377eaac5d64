// Makes every change of `changes.ts` to each record, and lists the findings and scores that move.
//   tsx test/properties/main.ts FILE...
import { Random } from '../../src/core/random.ts';
import { openCorpus, readItem } from '../../src/engine/corpus/items.ts';
import { CHANGES } from './changes.ts';
import { comparerFor } from './compare.ts';

const tallies = Object.entries(CHANGES).map(([name, change]) => ({ name, change, records: 0, moved: 0 }));
for await (const item of openCorpus(process.argv.slice(2)).items) {
  const { id, record } = readItem(item);
  const compare = comparerFor({ sources: record.sources, remappings: record.remappings });
  for (const tally of tallies) {
    const moved = compare(tally.change, new Random(1));
    if (moved) tally.records++;
    if (!moved?.length) continue;
    tally.moved++;
    process.exitCode = 1;
    for (const line of moved) console.log(`${id}: ${tally.name}: ${line}`);
  }
}
for (const { name, records, moved } of tallies) console.log(`${name}: ${moved} of ${records} records moved`);
