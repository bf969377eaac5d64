import type { ContractGraph } from '../../core/graph-result.ts';
import type { OptimizeResult } from '../../core/optimize-result.ts';
import type { ProfileResult } from '../../core/profile-result.ts';
import type { CheckRun } from '../../engine/check.ts';
import { suppressionComment } from '../../engine/triage/directives.ts';
import { tagsOf } from '../rule-page.ts';
import type { CheckData, OptimizeData, ProfileData } from './data.ts';
import { fileDiffs } from './diffs.ts';
import { htmlDocument, type PageOptions } from './document.ts';

export function checkPage(
  { result, rules, sources, ownFiles }: Pick<CheckRun, 'result' | 'rules' | 'sources' | 'ownFiles'>,
  graphs: readonly ContractGraph[],
  targets: readonly string[],
): string {
  const used = new Set(result.findings.map(({ rule }) => rule));
  const data: CheckData = {
    result,
    rules: rules
      .filter(({ id }) => used.has(id))
      .map((rule) => {
        const { id, title, explanation, remedy } = rule;
        return { id, title, explanation, remedy, tags: tagsOf(rule), suppression: suppressionComment(id) };
      }),
    graphs: graphs
      .filter(({ nodes }) => nodes.length > 0)
      .map((graph) => ({ ...graph, nodes: graph.nodes.map(({ features, ...node }) => node) })),
    ownFiles: result.files.filter((file) => ownFiles.has(file)),
  };
  return htmlDocument('check', data, { targets, sources });
}

export function profilePage(result: ProfileResult, options: PageOptions): string {
  const contracts = result.contracts.map(({ workload, ...contract }) => contract);
  return htmlDocument<ProfileData>('profile', { result: { ...result, contracts } }, options);
}

export function optimizePage(result: OptimizeResult, options: PageOptions): string {
  return htmlDocument<OptimizeData>('optimize', { result, files: fileDiffs(result) }, options);
}
