import { useState } from 'preact/hooks';
import type { ContractResult, Forwarding, GasVerdict, Risk } from '../../../../core/result.ts';
import { grouped } from '../../../printable.ts';
import { Browse } from '../browse.tsx';
import { useSurroundings } from '../context.ts';
import { Badge, Card, largest, Meter, matches, PlaceLink, Prose, Search, Table } from '../parts.tsx';
import { type CheckModel, GRADE_TONES, isFlagged, riskTone } from './model.ts';

const FIRST_ROWS = 8;

const FORWARDINGS: Record<Forwarding['kind'], string> = {
  clone: 'to a fixed address',
  delegation: 'by EIP-7702',
  slot: 'to a stored address',
  beacon: 'to the address that a beacon names',
  diamond: 'to facets',
};

const score = (share: number, tone: string) => <Meter {...{ share, tone }}>{share.toFixed(2)}</Meter>;

export function ContractTable(props: { model: CheckModel; contracts: readonly ContractResult[]; first: number }) {
  return (
    <Table
      rows={props.contracts}
      first={props.first}
      columns={[
        { title: 'Name', cell: (contract) => <a href={props.model.addressOf(contract)}>{contract.name}</a> },
        { title: 'Risk (GD-SAN)', cell: ({ risk }) => risk && score(risk.score, riskTone(risk.score)) },
        { title: 'Gas (GasGAT)', cell: ({ gas }) => gas && score(gas.score, GRADE_TONES[gas.grade]) },
        { title: 'Grade', cell: ({ gas }) => gas && <Badge tone={GRADE_TONES[gas.grade]}>{gas.grade}</Badge> },
        { title: 'File', cell: ({ file }) => (file === undefined ? 'bytecode' : <PlaceLink at={{ file }} />) },
      ]}
    />
  );
}

export function Contracts({ model, chosen }: { model: CheckModel; chosen: ContractResult | undefined }) {
  const [query, setQuery] = useState('');
  const detail = (contract: ContractResult) => (
    <ContractDetail key={model.addressOf(contract)} {...{ model, contract }} />
  );
  if (useSurroundings().isPrinting) {
    const flagged = model.contracts.filter((contract) => isFlagged(contract) || contract.proxy);
    return flagged.length > 0 ? flagged.map(detail) : <p class="note">No contract's score calls for a closer look.</p>;
  }
  return (
    <>
      <div class="toolbar">
        <Search label="Search the contracts" query={query} onSearch={setQuery} />
      </div>
      <Browse
        label="Contracts"
        items={model.contracts.filter(({ name, file }) => matches(query, name, file))}
        chosen={chosen}
        addressOf={model.addressOf}
        detail={detail}
        entry={({ name, risk, gas }) => (
          <>
            <strong>{name}</strong>
            <span>
              {risk && <Badge tone={riskTone(risk.score)}>risk {risk.score.toFixed(2)}</Badge>}
              {gas && <Badge tone={GRADE_TONES[gas.grade]}>{gas.grade}</Badge>}
            </span>
          </>
        )}
      />
    </>
  );
}

function ContractDetail({ model, contract }: { model: CheckModel; contract: ContractResult }) {
  const { name, file, risk, gas, proxy, selectors = [] } = contract;
  const graph = model.graphAddressOf(contract);
  return (
    <>
      <header class="stack tight">
        <div class="facts">
          <h3 class="large">{name}</h3>
          {file === undefined ? <Badge>bytecode</Badge> : <PlaceLink at={{ file }} />}
          {graph && (
            <a class="screen-only" href={graph}>
              Open its graph
            </a>
          )}
        </div>
        {proxy && (
          <p class="callout" data-tone="medium">
            It passes its calls on {FORWARDINGS[proxy.kind]}, and the code that then runs is not part of this entry.{' '}
            <code>{proxy.target ?? (proxy.slot && `slot ${proxy.slot}`)}</code>
          </p>
        )}
        {selectors.length > 0 && (
          <p class="note">
            Selectors: <code>{selectors.join(' ')}</code>
          </p>
        )}
        {!risk && !gas && <p class="note">The models gave no score.</p>}
      </header>
      {risk && <RiskCard risk={risk} />}
      {gas && <GasCard gas={gas} graph={graph} />}
    </>
  );
}

function RiskCard({ risk: { score: overall, classes, inputs, reasons = [] } }: { risk: Risk }) {
  const heaviest = largest(reasons.map(({ weight }) => Math.abs(weight)));
  return (
    <Card
      title={
        <>
          Risk <Badge tone={riskTone(overall)}>{overall.toFixed(2)}</Badge>
        </>
      }
      note={`GD-SAN's estimate that the contract has a flaw, from its ${inputs.join(' and ')}. It is no proof either way.`}
    >
      <div class="columns">
        <Table
          rows={Object.entries(classes).sort(([, one], [, other]) => other - one)}
          columns={[
            { title: 'Class', cell: ([name]) => name },
            { title: 'Probability', cell: ([, value]) => score(value, riskTone(value)) },
          ]}
        />
        <Table
          rows={reasons}
          columns={[
            {
              title: 'What raised the score',
              cell: (reason) => (
                <>
                  <Prose text={reason.name} /> <PlaceLink at={reason} isShort />
                  {reason.pc !== undefined && <span class="place"> pc {reason.pc}</span>}
                </>
              ),
            },
            {
              title: 'Log-odds added',
              cell: ({ weight }) => (
                <Meter share={Math.abs(weight) / heaviest} tone="high">
                  {weight.toFixed(2)}
                </Meter>
              ),
            },
          ]}
        />
      </div>
    </Card>
  );
}

function GasCard({ gas, graph }: { gas: GasVerdict; graph: string | undefined }) {
  const { grade, recoverable, functions, paths } = gas;
  const dearest = largest(functions.map((each) => each.gas));
  return (
    <Card
      title={
        <>
          Gas <Badge tone={GRADE_TONES[grade]}>{`${grade} ${gas.score.toFixed(2)}`}</Badge>
        </>
      }
      note={`GasGAT's predictions, made without a compiler. It expects that rewrites could save ${(recoverable * 100).toFixed(1)}% of the gas of the calls.`}
    >
      {paths.map(({ weight, steps, refactoring }, at) => (
        <div key={at} class="callout stack tight" data-tone="path">
          <div class="facts">
            <h4>
              Path {at + 1}: {weight.toFixed(2)} of the gas at stake
            </h4>
            {graph && (
              <a class="screen-only" href={`${graph}/${at}`}>
                Show it in the graph
              </a>
            )}
          </div>
          <ol class="chain">
            {steps.map((step, index) => (
              <li key={index}>
                <code>{step.name}</code> <PlaceLink at={step} isShort />
              </li>
            ))}
          </ol>
          <p>
            <Prose text={refactoring} />
          </p>
        </div>
      ))}
      <Table
        rows={functions}
        first={FIRST_ROWS}
        columns={[
          { title: 'Function', cell: ({ signature }) => <code>{signature}</code> },
          {
            title: 'Predicted gas',
            cell: (row) => (
              <Meter share={row.gas / dearest} tone="gas">
                {grouped(row.gas)}
              </Meter>
            ),
          },
          functions.some(({ perItem }) => perItem) && { title: 'Each further item', figure: ({ perItem }) => perItem },
          { title: 'Place', cell: (row) => <PlaceLink at={row} isShort /> },
        ]}
      />
    </Card>
  );
}
