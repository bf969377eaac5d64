import type { Evidence, Finding, TraceStep } from '../../../../core/result.ts';
import { placeOfFinding, savingText } from '../../../phrases.ts';
import { grouped } from '../../../printable.ts';
import { Code } from '../code.tsx';
import { type Place, useSurroundings } from '../context.ts';
import { Badge, groupBy, PlaceLink, Prose, Table } from '../parts.tsx';
import type { CheckModel } from './model.ts';

export function ConfidenceBadge({ finding: { confidence } }: { finding: Finding }) {
  return <Badge tone={confidence === 'confirmed' ? 'good' : undefined}>{confidence}</Badge>;
}

export function FindingPlace({ finding, isShort }: { finding: Finding; isShort?: boolean }) {
  if (finding.pc === undefined) return <PlaceLink at={finding} isShort={isShort} />;
  return <span class="place">{placeOfFinding(finding)}</span>;
}

export function FindingDetail({ model, finding }: { model: CheckModel; finding: Finding }) {
  const { severity, message, saving, callGas, trace, evidence, file } = finding;
  const rule = model.ruleOf(finding);
  return (
    <article class="card">
      <h3 class="large">{model.titleOf(finding)}</h3>
      <p class="facts">
        <Badge tone={severity}>{severity}</Badge>
        <ConfidenceBadge finding={finding} />
        <FindingPlace finding={finding} />
        <span class="muted">{[finding.rule, ...(rule?.tags ?? [])].join(' · ')}</span>
      </p>
      <p class="lead">
        <Prose text={message} />
      </p>
      {(saving || callGas !== undefined) && (
        <p class="callout" data-tone="gas">
          {saving && <strong>{savingText(saving)} </strong>}
          {!!callGas && `The dearest call that runs this code is predicted to cost ${grouped(callGas)} gas.`}
        </p>
      )}
      <div data-tone={severity}>
        <TracedCode mark={finding.pc === undefined ? finding : undefined} trace={trace} />
      </div>
      {evidence && <Reproduction evidence={evidence} />}
      {rule && (
        <div class="columns">
          <div>
            <h4>Why it matters</h4>
            <Prose text={rule.explanation} />
          </div>
          <div>
            <h4>Remedy</h4>
            <Prose text={rule.remedy} />
          </div>
        </div>
      )}
      {rule && file !== undefined && model.ownFiles.has(file) && (
        <p class="note screen-only">
          To accept it, put <code>{rule.suppression}</code> above the line.
        </p>
      )}
    </article>
  );
}

/** Each file of a trace, with the steps numbered under their lines. */
function TracedCode({ mark, trace, context }: { mark?: Place; trace: readonly TraceStep[]; context?: number }) {
  const { listings } = useSurroundings();
  const steps = trace.map((step, at) => ({ ...step, number: at + 1 }));
  const byFile = groupBy(steps, ({ file }) => file);
  if (mark && !byFile.has(mark.file)) byFile.set(mark.file, []);
  const isQuoted = ({ file, line }: TraceStep) => line <= (listings.get(file)?.lines.length ?? 0);
  const isReadInOrder = [...byFile.values()]
    .flatMap((inFile) => inFile.toSorted((one, other) => one.line - other.line))
    .every((step, at) => step.number === at + 1 && isQuoted(step));
  const note = (step: (typeof steps)[number], hasPlace = false) => (
    <p key={step.number} class="step">
      <b>{step.number}</b>
      <span>
        <Prose text={step.message} /> {hasPlace && <PlaceLink at={step} isShort />}
      </span>
    </p>
  );
  return (
    <div class="stack tight">
      {!isReadInOrder && <div>{steps.map((step) => note(step, true))}</div>}
      {[...byFile].map(([file, inFile]) => {
        const lines = [...groupBy(inFile, ({ line }) => line)];
        const extras = new Map(lines.map(([line, here]) => [line, { below: here.map((step) => note(step)) }]));
        return <Code key={file} {...{ file, extras, context }} mark={mark?.file === file ? mark : undefined} />;
      })}
    </div>
  );
}

export function Reproduction({ evidence: { contract, harm, calls, changes, test } }: { evidence: Evidence }) {
  return (
    <div class="callout stack tight" data-tone="good">
      <h4>Reproduced on a local EVM</h4>
      <p>
        On <code>{contract}</code>. <Prose text={harm} />
      </p>
      <Table
        rows={calls.map((call, at) => ({ ...call, step: at + 1 }))}
        columns={[
          { title: 'Step', cell: ({ step }) => step },
          { title: 'Sender', cell: ({ from }) => from },
          {
            title: 'Call',
            cell: ({ call, note }) => (
              <>
                <code>{call}</code> {note}
              </>
            ),
          },
          calls.some(({ value }) => value) && {
            title: 'Wei',
            isFigure: true,
            cell: ({ value }) => value && BigInt(value).toLocaleString('en-US'),
          },
        ]}
      />
      <Table
        rows={changes}
        columns={[
          { title: 'What changed', cell: ({ name }) => name },
          { title: 'Before', cell: ({ before }) => <code>{before}</code> },
          { title: 'After', cell: ({ after }) => <code>{after}</code> },
        ]}
      />
      {test && (
        <p>
          The Foundry test <code>{test}</code> repeats it.
        </p>
      )}
    </div>
  );
}
