import { parse } from 'node:path';
import { failingAs, InputError } from '../core/errors.ts';
import { readCompilerSettings } from './compiler-settings.ts';
import type { CorpusRecord } from './corpus-record.ts';
import { validateRecord } from './corpus-record.ts';
import { readHex } from './hex.ts';
import { isObject, type JsonObject, textAt, valueAt } from './json.ts';
import type { RecordView } from './record.ts';

/** Sources or bytecode that came wrapped in one file. */
export interface Document extends CorpusRecord, RecordView {}

const JSON_START = /^\s*[{[]/;
const HEX_TEXT = /^\s*(?:0x[\w$\s]*|[0-9a-f]{8}[\w$:/.\s]*)$/i;
const NOT_BUILT_FOR_USERS =
  /^(?:@|npm\/|lib\/|dependencies\/|hardhat\/|scripts?\/)|(?:^|\/)(?:node_modules|tests?|mocks)\/|\.[ts]\.sol$/;

/**
 * Reads JSON of any known shape, or hex. Undefined for other text, which is Solidity if it is anything.
 * The file's name stands in where the document names no contract. Throws an `InputError` for one that is of no use.
 */
export function readDocument(text: string, path: string): Document | undefined {
  const { name, ext } = parse(path);
  if (HEX_TEXT.test(text)) return fromBytecode(text, name);
  return JSON_START.test(text) || ext.toLowerCase() === '.json' ? fromJson(parseJson(text), name) : undefined;
}

function parseJson(text: string): unknown {
  // Etherscan wraps standard JSON in a second pair of braces.
  const trimmed = text.trim();
  return failingAs('not valid JSON', () => JSON.parse(trimmed.startsWith('{{') ? trimmed.slice(1, -1) : trimmed));
}

export function fromJson(value: unknown, name: string): Document {
  const alone = (list: unknown) => (Array.isArray(list) && list.length === 1 ? list[0] : list);
  const results = valueAt(alone(value), 'result');
  const json = alone(Array.isArray(results) ? results : value);
  if (isObject(json)) {
    if (typeof json.result === 'string' && json.status !== '0') return fromBytecode(json.result, name);
    if (typeof json.result === 'string') throw new InputError(`the explorer answered with an error: ${json.result}`);
    if (typeof json.SourceCode === 'string') return fromEtherscan(json, json.SourceCode, name);
    if (isObject(json.input)) return fromBuildInfo(json);
    if (isObject(json.stdJsonInput)) return fromStandardJson(json.stdJsonInput, compilerOf(json));
    if (isObject(json.sources) && !json.output && !json.contracts) return fromStandardJson(json, compilerOf(json));
    if (json.deployedBytecode !== undefined || isObject(json.evm)) return fromArtifact(json, name);
    if (json.source_id_to_path) throw new InputError('this build-info holds no sources: build with --build-info');
    const entries = Object.values(json);
    if (entries.length > 0 && entries.every((entry) => textAt(entry, 'content') !== undefined)) {
      return fromStandardJson({ sources: json }, undefined);
    }
  }
  throw new InputError(
    "this JSON is not solc's standard input, a build-info, a build artifact or an explorer's answer",
  );
}

function compilerOf(json: JsonObject): string | undefined {
  return textAt(json, 'compilation', 'compilerVersion') ?? textAt(json, 'compiler', 'version') ?? textAt(json, 'solc');
}

/** Also reads solc's metadata and a corpus record, which differ from it only in where things stand. */
function fromStandardJson(json: JsonObject, solc: string | undefined): Document {
  const language = textAt(json, 'language') ?? textAt(json, 'compilation', 'language') ?? 'Solidity';
  if (language.toLowerCase() !== 'solidity') throw new InputError(`the sources are in "${language}", not Solidity`);
  const sources = Object.entries(isObject(json.sources) ? json.sources : {}).map(([name, source]) => {
    const content = typeof source === 'string' ? source : textAt(source, 'content');
    if (content === undefined)
      throw new InputError(`the source "${name}" has no "content", and links are not followed`);
    return [name, content];
  });
  const settings = json.settings ?? valueAt(json, 'compilation', 'compilerSettings');
  return validateRecord({
    ...json,
    sources: Object.fromEntries(sources),
    remappings: valueAt(settings ?? json, 'remappings'),
    settings,
    solc,
  });
}

function fromEtherscan(answer: JsonObject, code: string, name: string): Document {
  const solc = textAt(answer, 'CompilerVersion');
  if (code.trim() === '') throw new InputError('the explorer has no verified source for this contract');
  if (solc?.toLowerCase().startsWith('vyper')) throw new InputError('the sources are Vyper, not Solidity');
  const optimizer = { enabled: answer.OptimizationUsed === '1', runs: answer.Runs };
  const stated =
    'OptimizationUsed' in answer ? readCompilerSettings({ optimizer, evmVersion: answer.EVMVersion }) : undefined;
  const document: Document = JSON_START.test(code)
    ? fromJson(parseJson(code), name)
    : { sources: { [`${textAt(answer, 'ContractName') || name}.sol`]: code } };
  // The author wrote this JSON, so it has no say in which sources are reported on.
  const { sources, remappings, settings = stated } = document;
  return { sources, remappings, solc, settings };
}

/** A build-info is of the user's own build, so its names can be trusted to mark dependencies and tests. */
function fromBuildInfo(info: JsonObject): Document {
  const document = fromStandardJson(info.input as JsonObject, textAt(info, 'solcVersion'));
  const shownAs = (name: string) => (info.userSourceNameMap ? name.replace(/^project\//, '') : name);
  const isUsers = (name: string) => !NOT_BUILT_FOR_USERS.test(shownAs(name));
  return { ...document, shownAs, isUsers: Object.keys(document.sources).some(isUsers) ? isUsers : undefined };
}

function fromArtifact(artifact: JsonObject, name: string): Document {
  const code = artifact.deployedBytecode ?? valueAt(artifact, 'evm', 'deployedBytecode');
  const hex = typeof code === 'string' ? code : textAt(code, 'object');
  return fromBytecode(hex ?? '', textAt(artifact, 'contractName') ?? name);
}

export function fromBytecode(hex: string, contract: string): Document {
  const runtime = readHex(hex);
  if (!runtime) throw new InputError('holds no deployed bytecode, as for an interface or an abstract contract');
  return { sources: {}, runtime, contract };
}
