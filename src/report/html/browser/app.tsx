import { type ComponentChildren, render } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { CheckResult } from '../../../core/result.ts';
import { counted, place } from '../../phrases.ts';
import type { Envelope } from '../data.ts';
import { Code } from './code.tsx';
import { type Place, SurroundingsContext } from './context.ts';
import { Listing } from './tokens.ts';

export interface Tab {
  id: string;
  title: string;
  count?: number;
  /** `route` is the numbers after the tab's id in the address, as in `#findings/3`. */
  view(route: number[]): ComponentChildren;
}

export interface Report {
  title: string;
  result: Pick<CheckResult, 'status' | 'problems'>;
  /** The first is shown at the start. One with the id `coverage` lists the problems. */
  tabs: Tab[];
}

/** Lines on each side of a place, when its file is opened. */
const WHOLE_FILE_CONTEXT = 300;

/** Unpacks the page's data and shows the report that `describe` makes of it. */
export async function start<Data>(describe: (data: Data) => Report): Promise<void> {
  const binary = atob(document.getElementById('data')?.textContent ?? '');
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  const envelope: Envelope<Data> = await new Response(unpacked).json();
  const report = describe(envelope.data);
  const root = document.getElementById('report') as HTMLElement;
  document.title = `${envelope.subject}: ${report.title}`;

  // The browser lays out the pages as soon as `beforeprint` returns, and only `render` is done by then.
  const show = (isPrinting: boolean) => render(<App {...{ envelope, report, isPrinting }} />, root);
  addEventListener('beforeprint', () => show(true));
  addEventListener('afterprint', () => show(false));
  addEventListener('hashchange', () => show(false));
  show(false);
}

function App({ envelope, report, isPrinting }: { envelope: Envelope<unknown>; report: Report; isPrinting: boolean }) {
  const listings = useMemo(
    () => new Map(envelope.sources.map(({ path, text }) => [path, new Listing(text)])),
    [envelope],
  );
  const [opened, showSource] = useState<Place>();
  const surroundings = useMemo(() => ({ listings, isPrinting, showSource }), [listings, isPrinting]);
  const main = useRef<HTMLElement>(null);
  const [id, ...rest] = location.hash.slice(1).split('/');
  const current = report.tabs.find((tab) => tab.id === id) ?? report.tabs[0];

  // A link that leads to another tab is gone with its own, and the keyboard's place with it.
  useEffect(() => {
    if (id && document.activeElement === document.body) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [id]);

  return (
    <SurroundingsContext.Provider value={surroundings}>
      <header class="masthead">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div class="heading">
          <p class="eyebrow">
            <strong>Solassay</strong> {report.title}
          </p>
          <h1>{envelope.subject}</h1>
        </div>
        <div class="actions">
          <ThemeButton />
          <button type="button" onClick={() => print()}>
            Print
          </button>
        </div>
        <nav aria-label="Sections">
          {report.tabs.map((tab) => (
            <a key={tab.id} href={`#${tab.id}`} aria-current={tab === current ? 'page' : undefined}>
              {tab.title} {tab.count !== undefined && <span class="count">{tab.count}</span>}
            </a>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        <Incomplete {...report.result} />
        {(isPrinting ? report.tabs : report.tabs.filter((tab) => tab === current)).map((tab) => (
          <section key={tab.id} class="tab">
            <h2>{tab.title}</h2>
            {tab.view(tab === current ? rest.map(Number) : [])}
          </section>
        ))}
      </main>
      <footer>
        <span>Made by Solassay {envelope.version}. Automated analysis misses flaws; it does not replace an audit.</span>
        <details>
          <summary>Licences of this page's libraries</summary>
          <pre>{envelope.licences}</pre>
        </details>
      </footer>
      {opened && !isPrinting && <SourceDialog at={opened} onClose={() => showSource(undefined)} />}
    </SurroundingsContext.Provider>
  );
}

function Incomplete({ status, problems }: Report['result']) {
  if (status === 'ok') return null;
  return (
    <p class="banner" role="alert">
      <strong>{status === 'failed' ? 'Nothing could be analysed.' : 'This report is incomplete.'}</strong>{' '}
      <a href="#coverage">{counted(problems.length, 'problem')}</a> kept {status === 'failed' ? 'the' : 'some'} code
      from being covered.
    </p>
  );
}

function ThemeButton() {
  const [isDark, setDark] = useState(matchMedia('(prefers-color-scheme: dark)').matches);
  const toggle = () => {
    document.documentElement.dataset.theme = isDark ? 'light' : 'dark';
    setDark(!isDark);
  };
  return (
    <button type="button" onClick={toggle}>
      {isDark ? 'Light' : 'Dark'} theme
    </button>
  );
}

function SourceDialog({ at, onClose }: { at: Place; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('.marked')?.scrollIntoView({ block: 'center' });
  }, []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={place(at)}>
      <header>
        <code>{place(at)}</code>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <Code file={at.file} mark={at} context={WHOLE_FILE_CONTEXT} isBare />
    </dialog>
  );
}
