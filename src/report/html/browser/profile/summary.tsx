import {
  type ContractProfile,
  type FunctionProfile,
  GAS_KINDS,
  type ProfileResult,
} from '../../../../core/profile-result.ts';
import { counted } from '../../../phrases.ts';
import { grouped } from '../../../printable.ts';
import { buildLine, etherText } from '../../../profile.ts';
import { Badge, Card, Change, largest, PlaceLink, sum, Table, Tile } from '../parts.tsx';
import { growingInputs } from './growth.tsx';
import { addressOfLines } from './heat-map.tsx';

const SPENT_KINDS = GAS_KINDS.filter((kind) => kind !== 'refund');

export function Summary({ result }: { result: ProfileResult }) {
  const { contracts, hardfork, gasPrice, comparison } = result;
  if (result.status === 'failed') return null;
  const functions = contracts.flatMap((contract) => contract.functions);
  const unreached = sum(contracts.map((contract) => contract.unreached.length));
  const growing = growingInputs(contracts).length;
  return (
    <>
      <p class="lead">
        Measured{' '}
        <strong>
          {functions.length} of {counted(functions.length + unreached, 'function')}
        </strong>{' '}
        in {counted(contracts.length, 'contract')} on a local EVM, under {hardfork}.
        {gasPrice !== undefined && ` Fees are at ${gasPrice} gwei.`}
      </p>
      <div class="tiles">
        <Tile label="Gas to deploy">{grouped(sum(contracts.map(({ deployment }) => deployment.gas)))}</Tile>
        <Tile label="Dearest function, mean gas">{grouped(largest(functions.map(({ mean }) => mean)))}</Tile>
        <Tile label="Inputs that raise gas" tone={growing > 0 ? 'medium' : undefined}>
          {growing}
        </Tile>
        <Tile label="Functions not reached" tone={unreached > 0 ? 'medium' : undefined}>
          {unreached}
        </Tile>
      </div>
      {comparison && <Comparison {...comparison} />}
      {contracts.map((contract, at) => (
        <ContractCard key={at} contract={contract} at={at} />
      ))}
    </>
  );
}

function ContractCard({ contract, at }: { contract: ContractProfile; at: number }) {
  const { name, deployment, functions } = contract;
  const dearest = largest(functions.map(({ kinds }) => sum(SPENT_KINDS.map((kind) => kinds[kind]))));
  const bar = ({ kinds }: FunctionProfile) => {
    const text = SPENT_KINDS.map((kind) => `${kind} ${grouped(kinds[kind])}`).join(', ');
    return (
      <span class="stacked" role="img" aria-label={text} title={text}>
        {SPENT_KINDS.map((kind) => (
          <i key={kind} data-tone={kind} style={{ width: `${(kinds[kind] / dearest) * 100}%` }} />
        ))}
      </span>
    );
  };
  return (
    <Card
      title={
        <>
          {name} <PlaceLink at={contract} />
        </>
      }
      note={`${buildLine(contract)}. Deployment costs ${grouped(deployment.gas)} gas${deployment.fee === undefined ? '' : `, or ${etherText(deployment.fee)} ether`}.`}
    >
      <Table
        rows={functions.toSorted((one, other) => other.mean - one.mean)}
        columns={[
          {
            title: 'Function',
            cell: (row) => (
              <a href={addressOfLines(at, functions.indexOf(row))}>
                <code>{row.signature}</code>
              </a>
            ),
          },
          { title: 'Calls', figure: ({ calls }) => calls },
          { title: 'Least', figure: ({ least }) => least },
          { title: 'Mean', isFigure: true, cell: ({ mean }) => <strong>{grouped(mean)}</strong> },
          { title: 'Most', figure: ({ most }) => most },
          { title: 'Mean by kind', cell: bar },
          { title: 'Refund', figure: ({ kinds }) => kinds.refund || undefined },
          { title: 'Transaction', figure: ({ transaction }) => transaction },
          deployment.fee !== undefined && { title: 'Ether', isFigure: true, cell: ({ fee = 0 }) => etherText(fee) },
        ]}
      />
      <div class="legend">
        {SPENT_KINDS.map((kind) => (
          <span key={kind}>
            <i class="dot" data-tone={kind} /> {kind}
          </span>
        ))}
        <span>Least, mean and most are execution gas after refunds, without the 21,000 and calldata.</span>
      </div>
    </Card>
  );
}

function Comparison({ threshold, changes }: NonNullable<ProfileResult['comparison']>) {
  const grown = changes.filter(({ regressed }) => regressed).length;
  return (
    <Card
      title="Changes since the earlier profile"
      note={`${counted(grown, 'figure')} grew by more than ${threshold}%.`}
    >
      <Table
        rows={changes}
        columns={[
          { title: 'Contract', cell: ({ contract }) => contract },
          { title: 'Subject', cell: ({ subject }) => <code>{subject}</code> },
          { title: 'Before', figure: ({ before }) => before },
          { title: 'After', figure: ({ after }) => after },
          {
            title: 'Change',
            cell: ({ before, after, sameCalls, regressed }) => {
              if (before === undefined || after === undefined) return before === undefined ? 'new' : 'not measured';
              return (
                <>
                  <Change {...{ before, after }} /> {!sameCalls && 'on other calls '}
                  {regressed && <Badge tone="high">over the threshold</Badge>}
                </>
              );
            },
          },
        ]}
      />
    </Card>
  );
}
