import { bySeverity, type ContractResult, type Finding, RISK_THRESHOLD } from '../../../../core/result.ts';
import { byCallGas } from '../../../phrases.ts';
import type { CheckData, RuleNote } from '../../data.ts';

export const GRADE_TONES = { efficient: 'good', moderate: 'medium', inefficient: 'high' } as const;

export const riskTone = (score: number) => (score > RISK_THRESHOLD ? 'high' : 'info');

/** Whether either model has something to say of it. */
export const isFlagged = ({ risk, gas }: ContractResult) =>
  (risk?.score ?? 0) > RISK_THRESHOLD || (gas !== undefined && gas.grade !== 'efficient');

const keyOf = (name: string, file: string | undefined) => `${name} ${file}`;
const concern = ({ risk, gas }: ContractResult) => (risk?.score ?? 0) + (gas?.score ?? 0);

/** A check with what matters most first, and the addresses of its parts. */
export class CheckModel {
  readonly result: CheckData['result'];
  readonly findings: Finding[];
  readonly contracts: ContractResult[];
  /** The contracts that have a graph, in their order. */
  readonly drawn: { contract: ContractResult; graph: CheckData['graphs'][number] }[];
  readonly ownFiles: ReadonlySet<string>;
  private readonly rules: ReadonlyMap<string, RuleNote>;
  private readonly addresses: ReadonlyMap<Finding | ContractResult, string>;

  constructor({ result, rules, graphs, ownFiles }: CheckData) {
    const byContract = new Map(graphs.map((graph) => [keyOf(graph.contract, graph.file), graph]));
    this.result = result;
    this.findings = result.findings.toSorted((one, other) => bySeverity(one, other) || byCallGas(one, other));
    this.contracts = result.contracts.toSorted((one, other) => concern(other) - concern(one));
    this.drawn = this.contracts.flatMap((contract) => {
      const graph = byContract.get(keyOf(contract.name, contract.file));
      return graph ? { contract, graph } : [];
    });
    this.ownFiles = new Set(ownFiles);
    this.rules = new Map(rules.map((rule) => [rule.id, rule]));
    this.addresses = new Map<Finding | ContractResult, string>([
      ...this.findings.map((finding, at) => [finding, `#findings/${at}`] as const),
      ...this.contracts.map((contract, at) => [contract, `#contracts/${at}`] as const),
    ]);
  }

  readonly addressOf = (item: Finding | ContractResult) => this.addresses.get(item) ?? '#';

  graphAddressOf(contract: ContractResult): string | undefined {
    const at = this.drawn.findIndex((each) => each.contract === contract);
    return at < 0 ? undefined : `#graph/${at}`;
  }

  ruleOf({ rule }: Finding): RuleNote | undefined {
    return this.rules.get(rule);
  }

  titleOf(finding: Finding): string {
    return this.ruleOf(finding)?.title.replaceAll('`', '') ?? finding.rule;
  }
}
