import { isObject, type JsonObject, textAt, valueAt } from './json.ts';
import type { CompilerSettings } from './source-set.ts';

const DEFAULT_RUNS = 200;

/** Explorers and environment variables give numbers as text, and TOML gives large ones as big integers. */
export function countOf(value: unknown): number | undefined {
  const isCount = ['number', 'bigint', 'string'].includes(typeof value) && /^\d+$/.test(String(value));
  return isCount ? Math.min(Number(value), 2 ** 32 - 1) : undefined;
}

/** solc's optimizer details are switches and texts, on two levels. Foundry also spells their keys in snake case. */
function detailsOf(details: JsonObject, isInner = false): JsonObject {
  const entries = Object.entries(details).flatMap(([key, value]): [string, unknown][] => {
    const name = key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    if (isObject(value)) return isInner ? [] : [[name, detailsOf(value, true)]];
    return typeof value === 'boolean' || typeof value === 'string' ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}

/** Reads the `settings` of solc's standard JSON, with solc's defaults. */
export function readCompilerSettings(settings: unknown): CompilerSettings {
  const details = valueAt(settings, 'optimizer', 'details');
  const evmVersion = textAt(settings, 'evmVersion');
  const appendsMetadata = valueAt(settings, 'metadata', 'appendCBOR') !== false;
  const bytecodeHash = textAt(settings, 'metadata', 'bytecodeHash');
  const revertStrings = textAt(settings, 'debug', 'revertStrings');
  return {
    optimizer: {
      enabled: valueAt(settings, 'optimizer', 'enabled') === true,
      runs: countOf(valueAt(settings, 'optimizer', 'runs')) ?? DEFAULT_RUNS,
      ...(isObject(details) && { details: detailsOf(details) }),
    },
    viaIR: valueAt(settings, 'viaIR') === true,
    ...(evmVersion && evmVersion.toLowerCase() !== 'default' && { evmVersion }),
    ...(bytecodeHash && bytecodeHash !== 'ipfs' && { bytecodeHash }),
    // solc refuses a hash without the metadata that holds it.
    ...(!appendsMetadata && { appendCBOR: false, bytecodeHash: 'none' }),
    ...(revertStrings && revertStrings !== 'default' && { revertStrings }),
  };
}

/** A record has `settings`, or only `optimizer`. Undefined if it has neither, which means unknown, not off. */
export function recordSettings(record: unknown): CompilerSettings | undefined {
  const [settings, optimizer] = [valueAt(record, 'settings'), valueAt(record, 'optimizer')];
  if (!isObject(settings) && !isObject(optimizer)) return undefined;
  return readCompilerSettings({ optimizer, ...(isObject(settings) && settings) });
}
