import { useMemo, useState } from 'preact/hooks';
import { NODE_TYPES } from '../../../../graph/types.ts';
import { grouped } from '../../../printable.ts';
import type { CheckModel } from '../check/model.ts';
import { matches, Prose, Search, Select } from '../parts.tsx';
import { Drawing } from './drawing.tsx';
import { Inspector, NodeButton } from './inspector.tsx';
import { GraphViews, READABLE } from './views.ts';

const MOST_MATCHES = 12;

/** A number is the node that the view is centred on. */
type View = 'paths' | 'functions' | 'whole' | number;

export function GraphTab({ model, at, path }: { model: CheckModel; at: number; path: number | undefined }) {
  const drawn = model.drawn[at] as CheckModel['drawn'][number];
  const { contract } = drawn;
  const paths = contract.gas?.paths ?? [];
  const picked = path !== undefined && paths[path] ? path : undefined;
  return (
    <>
      <div class="toolbar">
        <Select
          label="Contract"
          options={model.drawn.map(({ graph }) => `${graph.contract} (${graph.file})`)}
          at={at}
          onPick={(next) => location.assign(`#graph/${next}`)}
        />
        {paths.length > 1 && (
          <Select
            label="Path"
            options={['all', ...paths.map(({ steps }) => steps.map(({ name }) => name).join(' → '))]}
            at={(picked ?? -1) + 1}
            onPick={(next) => location.assign(next > 0 ? `#graph/${at}/${next - 1}` : `#graph/${at}`)}
          />
        )}
      </div>
      <Explorer key={`${at} ${picked}`} {...{ model, drawn, picked }} />
    </>
  );
}

function Explorer(props: { model: CheckModel; drawn: CheckModel['drawn'][number]; picked: number | undefined }) {
  const { model, drawn, picked } = props;
  const { views, paths, onPaths, pathNodes, overview, whole } = useMemo(() => {
    const views = new GraphViews(drawn.graph);
    const { paths: all = [], functions = [] } = drawn.contract.gas ?? {};
    const paths = all.filter((_, at) => at === (picked ?? at));
    const routes = paths.map(({ steps }) => views.route(steps));
    const pathNodes = routes.flatMap(({ nodes }) => nodes);
    const dearest = functions.slice(0, READABLE.nodes).map((at) => views.nodeAt({ ...at, kind: 'function', name: '' }));
    const overview = views.byFunction([...pathNodes, ...dearest.filter((node) => node >= 0)]);
    const onPaths = new Set(routes.flatMap(({ edges }) => edges));
    return { views, paths, onPaths, pathNodes, overview, whole: views.whole() };
  }, [drawn, picked]);

  const [view, setView] = useState<View>(
    pathNodes.length > 0 ? 'paths' : whole && whole.size <= READABLE.nodes ? 'whole' : 'functions',
  );
  const [chosen, setChosen] = useState(pathNodes[0] ?? [...overview][0] ?? 0);
  const [query, setQuery] = useState('');
  const shown = useMemo(() => {
    if (typeof view === 'number') return views.around(view);
    return view === 'paths' ? views.aroundPaths(pathNodes) : view === 'whole' && whole ? whole : overview;
  }, [view]);

  const onOpen = (node: number) => {
    setChosen(node);
    setView(node);
  };
  const onChoose = (node: number) => (shown.has(node) ? setChosen(node) : onOpen(node));
  const found =
    query.trim() === ''
      ? undefined
      : [...views.nodes.entries()]
          .filter(([node, { name, kind }]) => matches(query, name, kind, views.nodes[views.ownerOf(node)]?.name))
          .map(([node]) => node)
          .sort((one, other) => Number(views.ownerOf(other) === other) - Number(views.ownerOf(one) === one));
  const choice = (each: View, title: string) => (
    <button type="button" aria-pressed={view === each} onClick={() => setView(each)}>
      {title}
    </button>
  );

  return (
    <div class="explorer">
      <div class="card flush">
        <div class="toolbar">
          <fieldset class="choices" aria-label="View">
            {pathNodes.length > 0 && choice('paths', 'Costly paths')}
            {choice('functions', 'By function')}
            {whole && choice('whole', 'All nodes')}
            {typeof view === 'number' && choice(view, `Around ${views.nodes[view]?.name}`)}
          </fieldset>
          <Search label="Search the nodes" query={query} onSearch={setQuery} />
          <output class="muted last">
            {grouped(shown.size)} of {grouped(views.nodes.length)} nodes
          </output>
        </div>
        {found && (
          <div class="toolbar matches">
            {found.slice(0, MOST_MATCHES).map((node) => (
              <NodeButton key={node} {...{ views, node, onChoose }} />
            ))}
            <output class="muted">{grouped(found.length)} found</output>
          </div>
        )}
        <h3 class="print-only">{drawn.contract.name}</h3>
        <Drawing {...{ views, shown, onPaths, chosen, onChoose, onOpen }} home={drawn.graph.file} />
        <div class="legend">
          {NODE_TYPES.map((type) => (
            <span key={type}>
              <i class="dot" data-tone={type} /> {type.replace('-', ' ')}
            </span>
          ))}
          {onPaths.size > 0 && (
            <span>
              <i class="dash" data-tone="path" /> costly path
            </span>
          )}
          <span>+3: neighbours not drawn</span>
          {views.edges[0]?.attention !== undefined && (
            <span>Width and figure: the edge's share of its target's attention</span>
          )}
        </div>
        {view === 'paths' &&
          paths.map(({ weight, steps, refactoring }, at) => (
            <p key={at} class="advice">
              <code>{steps.map(({ name }) => name).join(' → ')}</code>{' '}
              <strong data-tone="path">{weight.toFixed(2)} of the gas at stake.</strong> <Prose text={refactoring} />
            </p>
          ))}
      </div>
      <Inspector {...{ model, views, chosen, onChoose, onOpen }} />
    </div>
  );
}
