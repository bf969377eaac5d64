import { describeError, InputError } from '../core/errors.ts';
import type { Measurement, Recoverable } from '../core/measurement.ts';
import type { BeforeAndAfter, ContractSavings } from '../core/optimize-result.ts';
import { validateRecord } from '../project/corpus-record.ts';
import { loadRecordSources } from '../project/record.ts';
import { guardProcess } from './corpus/guard.ts';
import { type Item, placed, readItem } from './corpus/items.ts';
import type { Line, MeasureTask } from './corpus/job.ts';
import { measuredLine } from './measure-output.ts';
import { optimizeProgram } from './optimize.ts';
import { profileProgram } from './profile.ts';
import { distinct } from './results.ts';

guardProcess();

export default async function measureBatch(batch: { items: Item[]; options: MeasureTask }): Promise<Line[]> {
  const lines: Line[] = [];
  for (const item of batch.items) {
    const { id, record, problem } = readItem(item);
    const result = problem ? { problems: [problem], contracts: [] } : await measureRecord(record, batch.options);
    const problems = result.contracts.length > 0 ? result.problems : placed(result.problems, item);
    lines.push(measuredLine(id, batch.options.settings, { ...result, problems }));
  }
  return lines;
}

async function measureRecord(
  record: unknown,
  { settings, offline }: MeasureTask,
): Promise<Pick<Measurement, 'problems' | 'contracts'>> {
  try {
    const valid = validateRecord(record);
    const program = { sources: loadRecordSources(valid), contract: valid.contract };
    const { problems, contracts } = await profileProgram(program, { ...settings, offline });
    const wantsSavings = settings.job === 'optimize' && contracts.length > 0;
    const savings = wantsSavings ? await optimizeProgram(program, { ...settings, offline }) : undefined;
    return {
      problems: distinct([...problems, ...(savings?.problems ?? [])]),
      contracts: contracts.map(({ workload, ...figures }) => {
        const saved = savings?.contracts.find(({ name, file }) => name === figures.name && file === figures.file);
        return { ...figures, recoverable: saved && recoverable(saved) };
      }),
    };
  } catch (error) {
    const kind = error instanceof InputError ? 'input' : 'internal';
    return { problems: [{ kind, message: describeError(error) }], contracts: [] };
  }
}

function recoverable({ deploy, functions }: ContractSavings): Recoverable {
  const share = (figures: BeforeAndAfter[]) => {
    const total = (side: keyof BeforeAndAfter) => figures.reduce((sum, figure) => sum + figure[side], 0);
    return total('before') > 0 ? 1 - total('after') / total('before') : 0;
  };
  return { deploy, functions, deployShare: share([deploy]), callShare: share(functions) };
}
