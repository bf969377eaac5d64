import type { Finding } from '../../../../core/result.ts';
import type { PageNode } from '../../data.ts';
import type { CheckModel } from '../check/model.ts';
import { Code } from '../code.tsx';
import { Badge, Meter, Table } from '../parts.tsx';
import type { GraphViews } from './views.ts';

const FIRST_EDGES = 8;

interface InspectorProps {
  model: CheckModel;
  views: GraphViews;
  chosen: number;
  onChoose(node: number): void;
  onOpen(node: number): void;
}

export function NodeButton(props: { views: GraphViews; node: number; onChoose(node: number): void }) {
  const { views, node, onChoose } = props;
  const { type, name, line } = views.nodes[node] as PageNode;
  const owner = views.ownerOf(node);
  return (
    <button type="button" class="link" onClick={() => onChoose(node)}>
      <i class="dot" data-tone={type} /> <code>{name}</code>{' '}
      <span class="muted">
        {owner !== node && `in ${views.nodes[owner]?.name}, `}line {line}
      </span>
    </button>
  );
}

/** The chosen node's code, findings and edges. */
export function Inspector({ model, views, chosen, onChoose, onOpen }: InspectorProps) {
  const node = views.nodes[chosen] as PageNode;
  const isInside = ({ file, line = 0 }: Finding) => file === node.file && line >= node.line && line <= node.endLine;
  const edges = views.edgesOf(chosen);
  return (
    <aside class="card inspector" aria-label="The chosen node">
      <div class="facts">
        <Badge tone={node.type}>{node.kind}</Badge>
        <h3>
          <code>{node.name}</code>
        </h3>
        <button type="button" class="last" onClick={() => onOpen(chosen)}>
          Centre on it
        </button>
      </div>
      <div data-tone={node.type}>
        <Code key={chosen} file={node.file} mark={node} context={node.endLine > node.line ? 0 : 3} />
      </div>
      {model.findings
        .filter(isInside)
        .slice(0, FIRST_EDGES)
        .map((finding) => (
          <p key={model.addressOf(finding)}>
            <Badge tone={finding.severity}>{finding.severity}</Badge>{' '}
            <a href={model.addressOf(finding)}>{model.titleOf(finding)}</a>
          </p>
        ))}
      <Table
        rows={edges}
        first={FIRST_EDGES}
        columns={[
          {
            title: 'Edge',
            cell: ({ source, target }) => (
              <>
                <span class="muted">{source === chosen ? 'to' : 'from'}</span>{' '}
                <NodeButton views={views} node={source === chosen ? target : source} onChoose={onChoose} />
              </>
            ),
          },
          edges[0]?.attention !== undefined && {
            title: 'Attention',
            cell: ({ attention = 0 }) => (
              <Meter share={attention} tone="function">
                {attention.toFixed(2)}
              </Meter>
            ),
          },
        ]}
      />
    </aside>
  );
}
