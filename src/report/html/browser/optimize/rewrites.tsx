import { useMemo } from 'preact/hooks';
import type { RewriteResult } from '../../../../core/optimize-result.ts';
import { LEVEL_EFFECTS } from '../../../optimize.ts';
import { grouped } from '../../../printable.ts';
import type { AcceptedRewrite, DiffRow, FileDiff } from '../../data.ts';
import { Line } from '../code.tsx';
import { useSurroundings } from '../context.ts';
import { Badge, Card, PlaceLink, Prose, Table } from '../parts.tsx';
import { textOf, tokenLines } from '../tokens.ts';

const SIGN_TONES = { ' ': undefined, '-': 'high', '+': 'good' };

export function Rewrites({ files, diff }: { files: readonly FileDiff[]; diff: string }) {
  const patch = useMemo(() => URL.createObjectURL(new Blob([diff])), [diff]);
  return (
    <>
      <div class="toolbar">
        <p class="note">Savings are measured: at deployment, and for one call of each function that runs the code.</p>
        <a class="button last" href={patch} download="solassay.patch">
          Save the patch
        </a>
      </div>
      {files.map(({ file, hunks }) => (
        <Card key={file} title={<code>{file}</code>}>
          {hunks.map(({ rows, rewrites }, at) => (
            <figure key={at} class="code diff">
              {rewrites.length > 0 && (
                <figcaption>
                  {rewrites.map((rewrite, index) => (
                    <Accepted key={index} rewrite={rewrite} />
                  ))}
                </figcaption>
              )}
              {rows.map((row, index) => (
                <Row key={index} file={file} row={row} />
              ))}
            </figure>
          ))}
        </Card>
      ))}
    </>
  );
}

function Accepted({ rewrite: { summary, rule, line, level, saving } }: { rewrite: AcceptedRewrite }) {
  const figure = (gas: number, when: string) =>
    gas !== 0 && (
      <Badge
        tone={gas > 0 ? 'good' : 'high'}
      >{`${gas > 0 ? 'saves' : 'costs'} ${grouped(Math.abs(gas))} ${when}`}</Badge>
    );
  return (
    <p class="facts">
      <strong>
        <Prose text={summary} />
      </strong>
      <span class="muted">
        {rule}, line {line}
      </span>
      {level !== 'safe' && <Badge tone="medium">changes {LEVEL_EFFECTS[level]}</Badge>}
      <span class="last">
        {figure(saving.calls, 'on calls')} {figure(saving.deploy, 'at deployment')}
      </span>
    </p>
  );
}

function Row({ file, row: { sign, before, after, text, changed } }: { file: string; row: DiffRow }) {
  // The whole file knows whether a line lies inside a comment.
  const known = useSurroundings().listings.get(file)?.lines[(before ?? 0) - 1];
  const tokens = known && textOf(known) === text ? known : (tokenLines(text)[0] ?? []);
  return (
    <div class={sign === ' ' ? 'row' : 'row marked'} data-tone={SIGN_TONES[sign]}>
      <span class="number">{before}</span>
      <span class="number">{after}</span>
      <span class="sign">{sign}</span>
      <Line tokens={tokens} marks={changed} />
    </div>
  );
}

export function NotMade({ rewrites }: { rewrites: readonly Exclude<RewriteResult, AcceptedRewrite>[] }) {
  return (
    <Card title="Rewrites that were not made">
      <Table
        rows={rewrites}
        columns={[
          {
            title: 'Rewrite',
            cell: ({ summary, rule }) => (
              <>
                <Prose text={summary} />
                <p class="note">{rule}</p>
              </>
            ),
          },
          { title: 'Why not', cell: ({ reason }) => <Prose text={reason} /> },
          { title: 'Place', cell: (rewrite) => <PlaceLink at={rewrite} isShort /> },
        ]}
      />
    </Card>
  );
}
