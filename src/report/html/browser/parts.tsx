// The small pieces that every kind of report is made of.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { BeforeAndAfter } from '../../../core/optimize-result.ts';
import type { Problem } from '../../../core/result.ts';
import { percent, place } from '../../phrases.ts';
import { grouped } from '../../printable.ts';
import { type Place, useSurroundings } from './context.ts';

type Children = { children?: ComponentChildren };

const PAGE_SIZE = 100;

export const sum = (figures: readonly number[]) => figures.reduce((total, figure) => total + figure, 0);
export const largest = (figures: readonly number[]) => figures.reduce((most, figure) => Math.max(most, figure), 0);
export const fileName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Whether `texts` hold every word of a search. */
export function matches(query: string, ...texts: (string | undefined)[]): boolean {
  const whole = texts.join(' ').toLowerCase();
  return query.split(/\s+/).every((word) => whole.includes(word.toLowerCase()));
}

export function Card({ title, note, children }: { title: ComponentChildren; note?: ComponentChildren } & Children) {
  return (
    <section class="card">
      <h3>{title}</h3>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

export function Tile({ label, tone, children }: { label: string; tone?: string } & Children) {
  return (
    <div class="tile" data-tone={tone}>
      <span>{label}</span>
      <strong>{children}</strong>
    </div>
  );
}

export function Badge({ tone, children }: { tone?: string } & Children) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** A figure with a bar of length `share`, from 0 to 1. */
export function Meter({ share, tone, children }: { share: number; tone?: string } & Children) {
  return (
    <span class="meter" data-tone={tone}>
      <span class="figure">{children}</span>
      <span class="track">
        <span style={{ width: `${Math.min(1, share || 0) * 100}%` }} />
      </span>
    </span>
  );
}

export function Change(figures: BeforeAndAfter) {
  if (figures.after === figures.before) return <span class="muted">none</span>;
  return <strong data-tone={figures.after < figures.before ? 'good' : 'high'}>{percent(figures)}</strong>;
}

/** A sentence, with its code spans set as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

/** Opens the source, if the page has it. */
export function PlaceLink({ at, isShort }: { at: Partial<Place>; isShort?: boolean }) {
  const { listings, showSource } = useSurroundings();
  const { file, line } = at;
  const text = place({ file: isShort && file ? fileName(file) : file, line });
  if (file === undefined || !listings.has(file)) return <span class="place">{text}</span>;
  return (
    <button type="button" class="place" title={file} onClick={() => showSource({ ...at, file, line: line ?? 1 })}>
      {text}
    </button>
  );
}

/** The first of `items`, and a button for more. */
export function usePaged<Item>(items: readonly Item[], first = PAGE_SIZE): [readonly Item[], ComponentChildren] {
  const { isPrinting } = useSurroundings();
  const [added, setAdded] = useState(0);
  const count = first + added;
  if (isPrinting || items.length <= count) return [items, null];
  return [
    items.slice(0, count),
    <button key="more" type="button" class="more" onClick={() => setAdded(added + PAGE_SIZE)}>
      Show more ({grouped(items.length - count)} left)
    </button>,
  ];
}

/** `figure` is for whole numbers, and `isFigure` aligns any other cell as one. */
type Column<Row> = { title: string } & (
  | { cell(row: Row): ComponentChildren; isFigure?: boolean }
  | { figure(row: Row): number | undefined }
);

function cellOf<Row>(column: Column<Row>, row: Row): ComponentChildren {
  if ('cell' in column) return column.cell(row);
  const figure = column.figure(row);
  return figure === undefined ? '' : grouped(figure);
}

export function Table<Row>(props: { rows: readonly Row[]; columns: (Column<NoInfer<Row>> | false)[]; first?: number }) {
  const [rows, more] = usePaged(props.rows, props.first);
  const columns = props.columns.filter((column) => column !== false);
  if (rows.length === 0) return null;
  const classOf = (column: Column<Row>) => ('figure' in column || column.isFigure ? 'figure' : undefined);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" class={classOf(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {columns.map((column) => (
                <td key={column.title} class={classOf(column)}>
                  {cellOf(column, row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function Select(props: { label: string; options: readonly string[]; at: number; onPick(at: number): void }) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select onChange={(event) => props.onPick(event.currentTarget.selectedIndex)}>
        {props.options.map((option, at) => (
          <option key={at} selected={at === props.at}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Search({ label, query, onSearch }: { label: string; query: string; onSearch(query: string): void }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={query}
      onInput={(event) => onSearch(event.currentTarget.value)}
    />
  );
}

export function Problems({ problems }: { problems: readonly Problem[] }) {
  return (
    <Card title="Problems" note={problems.length > 0 ? 'What kept code from being covered.' : 'There were none.'}>
      <Table
        rows={problems}
        columns={[
          { title: 'Kind', cell: ({ kind }) => <Badge tone="high">{kind}</Badge> },
          { title: 'Problem', cell: ({ message }) => <Prose text={message} /> },
          { title: 'Place', cell: (problem) => <PlaceLink at={problem} /> },
        ]}
      />
    </Card>
  );
}

export function Unreached(props: {
  contracts: readonly { name: string; unreached: readonly { signature: string; reason: string }[] }[];
}) {
  const rows = props.contracts.flatMap(({ name, unreached }) => unreached.map((entry) => ({ name, ...entry })));
  if (rows.length === 0) return null;
  return (
    <Card title="Functions that were not reached" note="No call to them succeeded, so they have no figures.">
      <Table
        rows={rows}
        columns={[
          { title: 'Contract', cell: ({ name }) => name },
          { title: 'Function', cell: ({ signature }) => <code>{signature}</code> },
          { title: 'Reason', cell: ({ reason }) => <Prose text={reason} /> },
        ]}
      />
    </Card>
  );
}
