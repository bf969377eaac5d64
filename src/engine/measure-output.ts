import { MEASUREMENT_VERSION, type Measurement, type MeasureSettings } from '../core/measurement.ts';
import type { Line } from './corpus/job.ts';
import { statusOf } from './results.ts';

export function measuredLine(
  id: Measurement['id'],
  settings: MeasureSettings,
  { problems, contracts }: Pick<Measurement, 'problems' | 'contracts'>,
): Line {
  const status = statusOf(problems, contracts);
  const line: Measurement = { id, version: MEASUREMENT_VERSION, settings, status, problems, contracts };
  return { text: `${JSON.stringify(line)}\n`, status, residentBytes: process.memoryUsage.rss() };
}
