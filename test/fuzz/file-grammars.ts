import { either, type Grammar } from './grammar.ts';

const PATHS = either(String.raw`
  "src" ¦ "src/A.sol" ¦ "A.sol" ¦ "B.sol" ¦ "lib" ¦ "." ¦ "" ¦ "gone" ¦ "a\u0000b" ¦ "__proto__" ¦ "constructor"
  "src/**" ¦ "*.sol" ¦ "!(a)" ¦ "[" ¦ "{a,b" ¦ "{1..9}" ¦ "(?<" ¦ "\\" ¦ "C:\\src" ¦ "合约"`);
const REMAPPINGS = either('"b/=lib/b/src/" ¦ "src:b/=lib/b" ¦ "b/=node_modules/b/" ¦ "=" ¦ "b" ¦ ":b/=" ¦ "./=./"');
const VERSIONS = either('"0.8.24" ¦ "v0.4.26+commit.4563c3fc" ¦ "vyper:0.3.1" ¦ "^0.8" ¦ "0.99999999999999999999.0"');
const NUMBERS = either('0 ¦ 1 ¦ 200 ¦ -1 ¦ 0.5 ¦ 1e99 ¦ 18446744073709551616');

/** Records, standard JSON, explorers' answers, build-infos, artifacts, and Solassay's own files. */
export const JSON_FILES: Grammar = {
  record: [
    '{"id": #any, "sources": {#path: #code}, #recordField}',
    '{"sources": {"A.sol": #code, #path: #code}, #recordField, #recordField}',
    '{"runtime": #hex, #recordField}',
  ],
  recordField: either(`
    "solc": #version ¦ "contract": #path ¦ "name": "A" ¦ "remappings": [#remapping,*] ¦ "runtime": #hex
    "settings": #settings ¦ "optimizer": #any`),
  standard: [
    '{"language": "Solidity", "sources": #sources, "settings": #settings}',
    '{"sources": #sources, "compiler": {"version": #version}}',
  ],
  etherscan: [
    '{"status": "1", "result": [{"SourceCode": #code, "ContractName": #path, "CompilerVersion": #version}]}',
    '[{"SourceCode": "«{#standard}»", "OptimizationUsed": "1", "Runs": #any, "EVMVersion": #any}]',
    '{"result": [{"SourceCode": "«#sources»"}]}',
  ],
  answer: either(`
    #etherscan ¦ #etherscan ¦ {"status": "0", "result": #any} ¦ {"jsonrpc": "2.0", "result": #hex}
    {"stdJsonInput": #standard, "compilation": {"compilerVersion": #version}}
    {"sources": #sources, "compilation": {"language": "Solidity", "compilerSettings": #settings}}`),
  artifact: either(`
    {"contractName": #path, "deployedBytecode": #hex} ¦ {"abi": [], "deployedBytecode": {"object": #hex}}
    {"evm": {"deployedBytecode": {"object": #hex}}} ¦ {"source_id_to_path": #any}
    {"solcVersion": #version, "input": #standard, "userSourceNameMap": #any}`),
  sources: ['{#path: {"content": #code}}', '{"A.sol": {"content": #code}, #path: {"content": #code}}'],
  settings: [
    '{"optimizer": {"enabled": true, "runs": #number, "details": #any}, "remappings": [#remapping,*]}',
    '{"viaIR": #any, "evmVersion": #any, "metadata": {"appendCBOR": false, "bytecodeHash": #any}}',
  ],
  code: either(String.raw`
    "contract A {}" ¦ "import './B.sol'; contract A is B {}" ¦ "import 'b/B.sol';" ¦ "import '../../A.sol' as A;"
    "import '__proto__';" ¦ "\ufeffcontract B {}\r\n" ¦ ""`),
  hex: either('"0x6080604052" ¦ "33ff" ¦ "0x" ¦ "0x6" ¦ "0xef00" ¦ "73__$0123456789012345678901234567890123$__ff"'),
  configuration: ['{#setting,*}'],
  setting: either(`
    "failOn": #level ¦ "baseline": #path ¦ "include": [#path,*] ¦ "exclude": [#path,*] ¦ "rules": {#rule: #level}
    "overrides": [{"paths": [#path,*], "rules": {#rule: #level}}]`),
  rule: either('"unprotected-selfdestruct" ¦ "reentrancy" ¦ "team/rule" ¦ "__proto__"'),
  level: either('"high" ¦ "low" ¦ "info" ¦ "off" ¦ "none"'),
  baseline: ['{"solassayBaseline": 1, "findings": [#entry,*]}'],
  entry: ['{"file": #path, "rule": #rule, "id": "0", "severity": "high", "near": [#any,*]}'],
  any: either('null ¦ true ¦ #number ¦ #path ¦ #version ¦ [#any,*] ¦ {#path: #any} ¦ {"toString": 1} ¦ {}'),
  path: PATHS,
  remapping: REMAPPINGS,
  version: VERSIONS,
  number: NUMBERS,
};

export const TOML_FILES: Grammar = {
  foundry: ['[profile.default]\n#key\n#key*\n#table?'],
  key: either(`
    src = #path ¦ test = #path ¦ libs = [#path,*] ¦ include_paths = [#path,*] ¦ skip = [#path,*] ¦ solc = #version
    remappings = [#remapping,*] ¦ extends = #path ¦ extends = { path = #path, strategy = "replace-arrays" }
    optimizer = #any ¦ optimizer_runs = #any ¦ optimizer_details = #any ¦ via_ir = #any ¦ evm_version = #any
    cbor_metadata = #any ¦ skip = #any ¦ src = #any ¦ compilation_restrictions = #any
    compilation_restrictions = [{ paths = #any, version = #version, min_optimizer_runs = #any }]`),
  table: ['[dependencies]\nb = #any', '[profile.ci]\n#key', '[profile.default.optimizer_details]\nyul.a_b = #any'],
  configuration: ['#setting*'],
  setting: either(`
    failOn = "low" ¦ failOn = #any ¦ exclude = [#path,*] ¦ include = [#path,*] ¦ baseline = #path ¦ rules.reentrancy = "off"
    overrides = [{ paths = [#path,*], rules = { reentrancy = "low" } }] ¦ rules = #any`),
  any: either('true ¦ #number ¦ #path ¦ #path ¦ [#any,*] ¦ { #path = #any } ¦ { toString = 1 } ¦ 1979-05-27 ¦ nan'),
  path: PATHS,
  remapping: REMAPPINGS,
  version: VERSIONS,
  number: NUMBERS,
};

export const REMAPPING_FILES: Grammar = {
  file: ['#line\n#line*'],
  line: either('#path=#path ¦ #path:#path=#path ¦ b/=#path ¦ b/=lib/b/src/ ¦ #path ¦ # comment'),
  path: either('b/ ¦ src ¦ lib/b/ ¦ ./ ¦ node_modules/b/ ¦ node_modules/@a/b/ ¦ a\0b ¦ C:\\ ¦ = ¦ :'),
};

export const HARDHAT_FILES: Grammar = {
  file: ['#variable* module.exports = #config;', '#variable* export default defineConfig(#config);'],
  variable: either('const a = #value; ¦ let solidity: Config = #solidity; ¦ var b = #compiler; ¦ /* { */ // "'),
  config: [
    '{ solidity: #solidity, paths: { sources: #value, tests: #value, artifacts: #value } }',
    '{ solidity, ...a }',
  ],
  solidity: either(`
    #compiler ¦ #version ¦ { compilers: [#compiler,*], overrides: { #path: #compiler } } ¦ #value
    { profiles: { default: #solidity, production: #solidity } }`),
  compiler: ['{ version: #version, settings: { optimizer: { enabled: #value, runs: #value, details: #value } } }', 'b'],
  value: either(`
    #path ¦ #path ¦ #number ¦ true ¦ a ¦ b ¦ solidity ¦ [#value,*] ¦ { #path: #value, ...#value } ¦ f(#value,*)
    process.env.A || #value ¦ \`\${a}\` ¦ /["{]/`),
  path: PATHS,
  version: VERSIONS,
  number: NUMBERS,
};
