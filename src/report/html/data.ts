// What a page carries to its script.
import type { ContractGraph, GraphNodeResult } from '../../core/graph-result.ts';
import type { OptimizeResult, RewriteResult } from '../../core/optimize-result.ts';
import type { ProfileResult } from '../../core/profile-result.ts';
import type { CheckResult } from '../../core/result.ts';
import type { Span } from '../../core/source-file.ts';

export const PAGE_KINDS = ['check', 'profile', 'optimize'] as const;
export type PageKind = (typeof PAGE_KINDS)[number];

/** What the build makes for one kind of page. */
export interface PageAssets {
  script: string;
  style: string;
  /** Of the libraries in `script`. */
  licences: string;
}

export interface Envelope<Data> {
  /** What was analysed, such as a folder's name. */
  subject: string;
  version: string;
  licences: string;
  /** The files that `data` names. */
  sources: { path: string; text: string }[];
  data: Data;
}

export interface RuleNote {
  id: string;
  title: string;
  explanation: string;
  remedy: string;
  tags: string[];
  /** The comment that accepts one of its findings. */
  suppression: string;
}

export type PageNode = Omit<GraphNodeResult, 'features'>;

export interface PageGraph extends Omit<ContractGraph, 'nodes'> {
  nodes: PageNode[];
}

export interface CheckData {
  result: CheckResult;
  rules: RuleNote[];
  graphs: PageGraph[];
  /** The files in which a comment can suppress a finding. */
  ownFiles: string[];
}

export interface ProfileData {
  result: ProfileResult;
}

export type AcceptedRewrite = Extract<RewriteResult, { accepted: true }>;

export interface DiffRow {
  sign: ' ' | '-' | '+';
  /** Its line in the old text, and in the new. */
  before?: number;
  after?: number;
  text: string;
  /** The words that differ from the row that it replaces, or that replaces it. */
  changed: Span[];
}

export interface Hunk {
  rows: DiffRow[];
  rewrites: AcceptedRewrite[];
}

export interface FileDiff {
  file: string;
  hunks: Hunk[];
}

export interface OptimizeData {
  result: OptimizeResult;
  files: FileDiff[];
}
