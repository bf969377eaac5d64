import { SEVERITIES } from '../../../../core/result.ts';
import { countBySeverity } from '../../../../engine/results.ts';
import { counted, scopeText, suppressedText } from '../../../phrases.ts';
import { Badge, Card, Prose, Table, Tile } from '../parts.tsx';
import { ContractTable } from './contracts.tsx';
import { ConfidenceBadge, FindingPlace } from './finding.tsx';
import type { CheckModel } from './model.ts';

const FIRST_ROWS = 10;

export function Summary({ model }: { model: CheckModel }) {
  const { result, findings } = model;
  if (result.status === 'failed') return null;
  const counts = countBySeverity(result);
  const flaws = findings.filter(({ severity }) => severity !== 'gas' && severity !== 'info');
  const hotSpots = findings.filter(({ severity }) => severity === 'gas');
  const confirmed = findings.filter(({ evidence }) => evidence).length;
  const finding = {
    title: 'Finding',
    cell: (row: (typeof findings)[number]) => (
      <>
        <a href={model.addressOf(row)}>{model.titleOf(row)}</a>
        <p class="note">
          <Prose text={row.message} />
        </p>
      </>
    ),
  };
  const place = { title: 'Place', cell: (row: (typeof findings)[number]) => <FindingPlace finding={row} isShort /> };
  const scored = model.contracts.filter(({ risk, gas }) => risk || gas);
  return (
    <>
      <p class="lead">
        Checked {scopeText(result)}: <strong>{counted(flaws.length, 'security finding')}</strong> and{' '}
        <strong>{counted(hotSpots.length, 'gas hot spot')}</strong>.{' '}
        {result.deep && `Reproduced on a local EVM: ${confirmed}. Refuted: ${result.deep.refuted.length}. `}
        {suppressedText(result)}
      </p>
      <div class="tiles">
        {SEVERITIES.filter((severity) => severity !== 'info' || counts.info > 0).map((severity) => (
          <Tile key={severity} label={severity} tone={counts[severity] > 0 ? severity : undefined}>
            {counts[severity]}
          </Tile>
        ))}
      </div>
      {flaws.length > 0 && (
        <Card title="Security findings">
          <Table
            rows={flaws}
            first={FIRST_ROWS}
            columns={[
              { title: 'Severity', cell: ({ severity }) => <Badge tone={severity}>{severity}</Badge> },
              finding,
              { title: 'Confidence', cell: (row) => <ConfidenceBadge finding={row} /> },
              place,
            ]}
          />
        </Card>
      )}
      {hotSpots.length > 0 && (
        <Card title="Gas hot spots" note="Savings are estimates from the price list. A negative one is a cost.">
          <Table
            rows={hotSpots}
            first={FIRST_ROWS}
            columns={[
              finding,
              { title: 'Saves a call', figure: ({ saving }) => saving?.call },
              { title: 'An iteration', figure: ({ saving }) => saving?.iteration },
              { title: 'At deployment', figure: ({ saving }) => saving?.deploy },
              place,
            ]}
          />
        </Card>
      )}
      {scored.length > 0 && (
        <Card title="Contracts" note="Both scores are predictions by models, from 0 to 1. Lower is better.">
          <ContractTable model={model} contracts={scored} first={FIRST_ROWS} />
        </Card>
      )}
    </>
  );
}
