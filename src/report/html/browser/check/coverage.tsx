import type { CheckResult, DeepResult } from '../../../../core/result.ts';
import { counted, suppressedText } from '../../../phrases.ts';
import { Badge, Card, groupBy, PlaceLink, Problems, Prose, Table } from '../parts.tsx';
import { Reproduction } from './finding.tsx';

const VERDICT_TONES = { holds: 'good', fails: 'high', unknown: undefined };

/** What the check covered, and all that it left out. */
export function Coverage({ result }: { result: CheckResult }) {
  const { problems, warnings = [], deep, files } = result;
  const findings = groupBy(result.findings, ({ file }) => file);
  const suppressed = suppressedText(result);
  return (
    <>
      <Problems problems={problems} />
      {suppressed && <Card title="Left out on request" note={`${suppressed} This report does not show them.`} />}
      {warnings.length > 0 && (
        <Card title="Warnings">
          <Table
            rows={warnings}
            columns={[
              { title: 'Warning', cell: ({ message }) => <Prose text={message} /> },
              { title: 'Place', cell: (warning) => <PlaceLink at={warning} /> },
            ]}
          />
        </Card>
      )}
      {deep && <Deep deep={deep} />}
      {files.length > 0 && (
        <Card title="Scope" note={`${counted(files.length, 'file')}. Dependencies are read, and not reported on.`}>
          <Table
            rows={files}
            columns={[
              { title: 'File', cell: (file) => <PlaceLink at={{ file }} /> },
              { title: 'Findings', isFigure: true, cell: (file) => findings.get(file)?.length ?? 0 },
            ]}
          />
        </Card>
      )}
    </>
  );
}

function Deep({ deep: { seed, refuted, assertions, skipped } }: { deep: DeepResult }) {
  return (
    <>
      <Card title="Runs on a local EVM" note={`With seed ${seed}. A finding that no run reproduced may still be real.`}>
        <Table rows={skipped} columns={[{ title: 'Not tried', cell: (text) => <Prose text={text} /> }]} />
        <Table
          rows={refuted}
          columns={[
            { title: 'Refuted finding', cell: ({ message }) => <Prose text={message} /> },
            { title: 'Why it cannot happen', cell: ({ reason }) => <Prose text={reason} /> },
            { title: 'Place', cell: (finding) => <PlaceLink at={finding} /> },
          ]}
        />
      </Card>
      {assertions.length > 0 && (
        <Card title="Assertions">
          <Table
            rows={assertions}
            columns={[
              { title: 'Verdict', cell: ({ verdict }) => <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> },
              {
                title: 'Assertion',
                cell: ({ evidence, ...at }) => (
                  <div class="stack tight">
                    <PlaceLink at={at} />
                    {evidence && <Reproduction evidence={evidence} />}
                  </div>
                ),
              },
            ]}
          />
        </Card>
      )}
    </>
  );
}
