import type { Build } from '../chain/artifact.ts';
import { CompileError } from '../chain/compile.ts';
import type { BeforeAndAfter, SettingsAdvice } from '../core/optimize-result.ts';
import { parseRelease, release } from '../semantics/release.ts';
import { type Account, totalSaving, weigh } from './ledger.ts';
import type { Measurement } from './measurement.ts';
import type { Rig } from './rig.ts';

type Settings = Build['settings'];

/** Before this, the compiler's makers call the IR pipeline experimental. */
const STABLE_VIA_IR = release(8, 13);
const MANY_RUNS = 10_000;

/** Each alternative costs a compilation, and via-IR a slow one, so only the surest is tried unless `isThorough`. */
function alternativesTo(settings: Settings, isThorough: boolean): [string, Settings][] {
  const { optimizer, viaIR, version } = settings;
  const optimized = { ...settings, optimizer: { ...optimizer, enabled: true } };
  const alternatives: [boolean, string, Settings][] = [
    [!optimizer.enabled, `Turn the optimizer on, with ${optimizer.runs} runs`, optimized],
    [
      isThorough && optimizer.runs < MANY_RUNS,
      `Optimize for ${MANY_RUNS} runs, if the functions are called that often`,
      { ...settings, optimizer: { ...optimized.optimizer, runs: MANY_RUNS } },
    ],
    [
      isThorough && !viaIR && (parseRelease(version) ?? 0) >= STABLE_VIA_IR,
      'Optimize via IR',
      { ...optimized, viaIR: true },
    ],
  ];
  return alternatives.flatMap(([applies, change, changed]) => (applies ? [[change, changed]] : []));
}

/** The other compiler settings under which `current` behaves the same and costs less. */
export async function adviseOnSettings(rig: Rig, current: Measurement, isThorough: boolean): Promise<SettingsAdvice[]> {
  const advice: SettingsAdvice[] = [];
  for (const [change, settings] of alternativesTo(current.build.settings, isThorough)) {
    const other = await rig.measure(current.draft, false, settings).catch((error: unknown) => {
      if (!(error instanceof CompileError)) throw error;
    });
    if (!other || other.differenceFrom(current, new Set())) continue;
    const ledger = current.ledger();
    const saving = totalSaving(ledger, other.ledger());
    const figures = (kind: Account['kind']): BeforeAndAfter => {
      const before = [...ledger.values()].reduce(
        (sum, account) => sum + (account.kind === kind ? account.total : 0),
        0,
      );
      return { before: Math.round(before), after: Math.round(before - saving[kind]) };
    };
    if (weigh(saving, settings.optimizer.runs) <= 0) continue;
    const contracts = current.runs.map(({ subject }) => subject.definition.name);
    advice.push({ change, contracts, deploy: figures('deploy'), calls: figures('calls') });
  }
  return advice;
}
