import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { describeError, InputError } from '../core/errors.ts';
import { MEASUREMENT_VERSION, type Measurement, type MeasureSettings } from '../core/measurement.ts';
import { parseRecordLine, readRecordLines } from '../project/corpus.ts';
import { isObject } from '../project/json.ts';
import { statusOf } from './results.ts';

/** One line of output, already as text so that the main process only counts and writes. */
export interface MeasuredLine {
  text: string;
  status: Measurement['status'];
  /** The size of the process that made it. */
  residentBytes: number;
}

const LINE_START = '{"id":';

export function measuredLine(
  id: Measurement['id'],
  settings: MeasureSettings,
  { problems, contracts }: Pick<Measurement, 'problems' | 'contracts'>,
): MeasuredLine {
  const status = statusOf(problems, contracts);
  const line: Measurement = { id, version: MEASUREMENT_VERSION, settings, status, problems, contracts };
  return { text: `${JSON.stringify(line)}\n`, status, residentBytes: process.memoryUsage.rss() };
}

/** A file of measurements that is only ever added to, so that a run can go on where a killed one stopped. */
export class MeasurementFile {
  private readonly descriptor: number;
  private size: number;

  constructor(private readonly path: string) {
    if (/\.(?:gz|br|sol)$/.test(path)) throw new InputError(`the output ${path} must be a plain .jsonl file`);
    try {
      this.descriptor = openSync(path, 'a+');
    } catch (error) {
      throw new InputError(`cannot write ${path}: ${describeError(error)}`, { cause: error });
    }
    this.size = fstatSync(this.descriptor).size;
  }

  /** What an earlier run finished. A line that a kill cut short is dropped, once all before it have proved to be ours. */
  async finished(settings: MeasureSettings): Promise<Pick<Measurement, 'id' | 'status'>[]> {
    const done: Pick<Measurement, 'id' | 'status'>[] = [];
    let end = 0;
    for await (const line of readRecordLines(this.path)) {
      if (line.problem) throw this.refusal(line.problem.message);
      const isWhole = end + line.bytes.length < this.size;
      if (!isWhole && LINE_START.startsWith(line.bytes.toString('utf8', 0, LINE_START.length))) {
        ftruncateSync(this.descriptor, end);
        this.size = end;
        break;
      }
      const { id, status, version, settings: used } = this.parsed(line.bytes, line.line);
      if (version !== MEASUREMENT_VERSION) throw this.refusal(`its version is ${version}, not ${MEASUREMENT_VERSION}`);
      if (JSON.stringify(used) !== JSON.stringify(settings)) {
        throw this.refusal(`it was measured with other settings, ${JSON.stringify(used)}`);
      }
      done.push({ id, status });
      end += line.bytes.length + 1;
    }
    return done;
  }

  append(text: string): void {
    if (fstatSync(this.descriptor).size !== this.size) throw this.refusal('another program is writing to it');
    writeFileSync(this.descriptor, text);
    this.size += Buffer.byteLength(text);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  refusal(cause: string): InputError {
    return new InputError(`cannot go on with ${this.path}: ${cause}; choose another file`);
  }

  private parsed(bytes: Buffer, line: number): Measurement {
    try {
      const value = parseRecordLine(bytes);
      if (isObject(value) && isObject(value.settings) && 'status' in value) return value as unknown as Measurement;
    } catch {
      // Refused below.
    }
    throw this.refusal(`line ${line} is not a measurement`);
  }
}
