import type { ContractProfile, LineGas } from '../../../../core/profile-result.ts';
import { totalsByLine } from '../../../../profile/lines.ts';
import { grouped } from '../../../printable.ts';
import { linesCaveat } from '../../../profile.ts';
import { Code } from '../code.tsx';
import { useSurroundings } from '../context.ts';
import { Card, groupBy, largest, Meter, PlaceLink, Select, sum, Table } from '../parts.tsx';

const DEAREST_LINES = 10;
const CONTEXT = 3;

function subjectsOf({ functions, deployment }: ContractProfile): { title: string; lines: LineGas[] }[] {
  return [
    { title: 'one call of each function', lines: functions.flatMap(({ lines }) => lines) },
    ...functions.map(({ signature, lines }) => ({ title: signature, lines })),
    { title: 'deployment', lines: deployment.lines },
  ];
}

export const addressOfLines = (contract: number, inFunctions: number) => `#lines/${contract}/${inFunctions + 1}`;

export function HeatMap(props: { contracts: readonly ContractProfile[]; contract: number; subject: number }) {
  const { contracts } = props;
  const at = contracts[props.contract] ? props.contract : 0;
  const contract = contracts[at] as ContractProfile;
  const subjects = subjectsOf(contract);
  const subject = subjects[props.subject] ? props.subject : 0;
  if (useSurroundings().isPrinting) {
    return contracts.map((each, index) => <Lines key={index} contract={each} subject={index === at ? subject : 0} />);
  }
  return (
    <>
      <div class="toolbar">
        <Select
          label="Contract"
          options={contracts.map(({ name, file }) => `${name} (${file})`)}
          at={at}
          onPick={(next) => location.assign(`#lines/${next}`)}
        />
        <Select
          label="Gas of"
          options={subjects.map(({ title }) => title)}
          at={subject}
          onPick={(next) => location.assign(`#lines/${at}/${next}`)}
        />
      </div>
      <Lines key={`${at} ${subject}`} {...{ contract, subject }} />
    </>
  );
}

function Lines({ contract, subject }: { contract: ContractProfile; subject: number }) {
  const { title, lines: entries = [] } = subjectsOf(contract)[subject] ?? {};
  const lines = totalsByLine(entries);
  const [most, total] = [largest(lines.map(({ gas }) => gas)), sum(lines.map(({ gas }) => gas))];
  if (total === 0)
    return (
      <p class="empty">
        No gas is charged to a line of {contract.name} for {title}.
      </p>
    );
  return (
    <div class="heat-map">
      <Card
        title={`Dearest lines of ${contract.name}`}
        note={`Mean gas of ${title}, before refunds: ${grouped(total)} in all${linesCaveat(contract)}.`}
      >
        <Table
          rows={lines.slice(0, DEAREST_LINES)}
          columns={[
            { title: 'Line', cell: (line) => <PlaceLink at={line} isShort /> },
            {
              title: 'Share',
              cell: ({ gas }) => (
                <Meter share={gas / most} tone="path">
                  {((gas / total) * 100).toFixed(1)}%
                </Meter>
              ),
            },
          ]}
        />
      </Card>
      <div class="stack">
        {[...groupBy(lines, ({ file }) => file)].map(([file, inFile]) => {
          // One cold write outweighs a thousand additions, and the root keeps the middle of that range visible.
          const extras = new Map(
            inFile.map(({ line, gas }) => [line, { heat: Math.sqrt(gas / most), margin: grouped(gas) }]),
          );
          return <Code key={file} file={file} extras={extras} context={CONTEXT} />;
        })}
      </div>
    </div>
  );
}
