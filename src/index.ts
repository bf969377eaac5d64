export { InputError } from './core/errors.ts';
export { LIMITS } from './core/limits.ts';
export type * from './core/result.ts';
export { CONFIDENCES, RESULT_VERSION, SECURITY_CLASSES, SEVERITIES } from './core/result.ts';
export { type CheckOptions, check } from './engine/check.ts';
export { type AnalysisOptions, checkRecord } from './engine/check-record.ts';
export { type ScanOptions, type ScanProgress, type ScanSummary, scan } from './engine/scan.ts';
export type { ScanResult } from './engine/scan-line.ts';
export type { CorpusRecord } from './project/corpus-record.ts';
