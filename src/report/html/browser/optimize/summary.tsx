import type { BeforeAndAfter, ContractSavings, OptimizeResult } from '../../../../core/optimize-result.ts';
import { LEVEL_EFFECTS } from '../../../optimize.ts';
import { counted, percent } from '../../../phrases.ts';
import { grouped } from '../../../printable.ts';
import { Card, Change, largest, Meter, PlaceLink, sum, Table, Tile } from '../parts.tsx';

function TotalTile({ label, parts }: { label: string; parts: readonly BeforeAndAfter[] }) {
  const [before, after] = [sum(parts.map((part) => part.before)), sum(parts.map((part) => part.after))];
  return (
    <Tile label={label} tone={after === before ? undefined : after < before ? 'good' : 'high'}>
      {percent({ before, after })}{' '}
      <small>
        {grouped(before)} → {grouped(after)}
      </small>
    </Tile>
  );
}

export function Summary({ result }: { result: OptimizeResult }) {
  const { rewrites, contracts, levels, settings, written } = result;
  if (result.status === 'failed') return null;
  const accepted = rewrites.filter((rewrite) => rewrite.accepted).length;
  const compared = sum(contracts.map((contract) => contract.compared));
  return (
    <>
      <p class="lead">
        Accepted <strong>{counted(accepted, 'rewrite')}</strong>
        {accepted > 0 && `, tested against the old code on ${counted(compared, 'transaction')}`}.{' '}
        {written.length > 0 ? `Changed ${counted(written.length, 'file')}.` : 'No file was changed.'}
      </p>
      <div class="tiles">
        <TotalTile label="Gas to deploy" parts={contracts.map(({ deploy }) => deploy)} />
        <TotalTile label="Gas of one call of each function" parts={contracts.flatMap(({ functions }) => functions)} />
        <Tile label="Rewrites accepted">
          {accepted} <small>of {rewrites.length}</small>
        </Tile>
      </div>
      {contracts.map((contract, at) => (
        <ContractCard key={at} contract={contract} />
      ))}
      {levels.length > 0 && (
        <Card
          title="Other levels"
          note="These rewrites were not allowed, so they are untested and the savings are estimates."
        >
          <Table
            rows={levels}
            columns={[
              { title: 'Flag', cell: ({ level }) => <code>--allow {level}</code> },
              { title: 'Changes', cell: ({ level }) => LEVEL_EFFECTS[level] },
              { title: 'Rewrites', figure: (level) => level.rewrites },
              { title: 'At deployment', figure: ({ deploy }) => deploy },
              { title: 'On calls', figure: ({ calls }) => calls },
            ]}
          />
        </Card>
      )}
      {settings.length > 0 && (
        <Card title="Compiler settings" note="Measured on the rewritten code, and not counted above.">
          <Table
            rows={settings}
            columns={[
              { title: 'Change', cell: ({ change }) => change },
              { title: 'For', cell: (advice) => advice.contracts.join(', ') },
              { title: 'Deployment', isFigure: true, cell: ({ deploy }) => <Change {...deploy} /> },
              { title: 'Calls', isFigure: true, cell: ({ calls }) => <Change {...calls} /> },
            ]}
          />
        </Card>
      )}
    </>
  );
}

function ContractCard({ contract: { name, file, deploy, functions } }: { contract: ContractSavings }) {
  const share = ({ before, after }: BeforeAndAfter) => (before > 0 ? 1 - after / before : 0);
  const rows = [
    { signature: 'deployment', ...deploy },
    ...functions.toSorted((one, other) => share(other) - share(one)),
  ];
  const best = largest(rows.map(share));
  return (
    <Card
      title={
        <>
          {name} <PlaceLink at={{ file }} />
        </>
      }
      note="The whole deployment transaction, and the mean execution gas of each function's successful calls."
    >
      <Table
        rows={rows}
        columns={[
          { title: 'Subject', cell: ({ signature }) => <code>{signature}</code> },
          { title: 'Before', figure: ({ before }) => before },
          { title: 'After', figure: ({ after }) => after },
          { title: 'Change', isFigure: true, cell: (row) => <Change {...row} /> },
          {
            title: 'Gas saved',
            cell: (row) =>
              row.after < row.before && (
                <Meter share={share(row) / best} tone="good">
                  {grouped(row.before - row.after)}
                </Meter>
              ),
          },
        ]}
      />
    </Card>
  );
}
