import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { GraphEdgeResult } from '../../../../core/graph-result.ts';
import { type Box, layOut } from './layout.ts';
import type { GraphViews } from './views.ts';

/** Below this the names cannot be read, so the drawing scrolls instead. */
const LEAST_FITTED = 0.72;
const MOST_FITTED = 1.15;
const ZOOM_STEP = 1.25;
/** With more edges, only those on a path or at the chosen node carry their figure. */
const MOST_LABELLED = 40;
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface DrawingProps {
  views: GraphViews;
  shown: ReadonlySet<number>;
  /** The contract's file, whose name the nodes leave out. */
  home: string;
  onPaths: ReadonlySet<GraphEdgeResult>;
  chosen: number;
  onChoose(node: number): void;
  onOpen(node: number): void;
}

export function Drawing({ views, shown, home, onPaths, chosen, onChoose, onOpen }: DrawingProps) {
  const { width, height, boxes, curves } = useMemo(() => layOut(views, shown, home), [views, shown, home]);
  const canvas = useRef<HTMLDivElement>(null);
  const [scale, setScale] = useState(1);
  const fitted = () => {
    const { clientWidth = width, clientHeight = height } = canvas.current ?? {};
    return Math.min(MOST_FITTED, clientWidth / width, clientHeight / height);
  };
  useLayoutEffect(() => setScale(Math.max(LEAST_FITTED, fitted())), [boxes]);
  useLayoutEffect(() => {
    const { current } = canvas;
    const box = boxes.find(({ node }) => node === chosen);
    if (!current || !box) return;
    const [left, top] = [box.x * scale - current.scrollLeft, box.y * scale - current.scrollTop];
    const isInSight = left > 0 && left < current.clientWidth && top > 0 && top < current.clientHeight;
    if (!isInSight) current.scrollBy(left - current.clientWidth / 2, top - current.clientHeight / 2);
    if (current.contains(document.activeElement)) {
      current.querySelector<SVGElement>('[aria-pressed=true]')?.focus({ preventScroll: true });
    }
  }, [chosen, boxes, scale]);

  const onKey = (event: KeyboardEvent, box: Box) => {
    const direction = DIRECTIONS[event.key];
    if (direction) onChoose(nearest(boxes, box, direction).node);
    else if (event.key === 'Enter' || event.key === ' ') onOpen(box.node);
    else return;
    event.preventDefault();
  };
  const drag = ({ buttons, pointerType, movementX, movementY }: PointerEvent) => {
    if (buttons === 1 && pointerType === 'mouse') canvas.current?.scrollBy(-movementX, -movementY);
  };
  const tabStop = shown.has(chosen) ? chosen : boxes[0]?.node;
  const styleOf = (edge: GraphEdgeResult) =>
    onPaths.has(edge) ? 'path' : edge.source === chosen || edge.target === chosen ? 'near' : 'plain';

  return (
    <div class="drawing">
      <div class="canvas" ref={canvas} onPointerMove={drag}>
        <svg
          viewBox={`0 0 ${width} ${height}`}
          width={width * scale}
          height={height * scale}
          aria-label="Semantic graph"
        >
          <defs>
            {['plain', 'near', 'path'].map((style) => (
              <marker
                key={style}
                id={style}
                class={`edge ${style}`}
                markerUnits="userSpaceOnUse"
                orient="auto"
                overflow="visible"
              >
                <path d="M-2 -4.5L7 0L-2 4.5z" />
              </marker>
            ))}
          </defs>
          {['plain', 'near', 'path'].flatMap((style) =>
            curves
              .filter(({ edge }) => styleOf(edge) === style)
              .map(({ edge, path, x, y }) => (
                <g key={`${edge.source} ${edge.target} ${edge.type}`} class={`edge ${style}`} data-type={edge.type}>
                  <path d={path} stroke-width={0.8 + 4 * (edge.attention ?? 0.1)} marker-end={`url(#${style})`} />
                  {(style !== 'plain' || curves.length <= MOST_LABELLED) && (
                    <text x={x} y={y + 4}>
                      {edge.attention?.toFixed(2)}
                    </text>
                  )}
                </g>
              )),
          )}
          {boxes.map((box) => {
            const { type, kind, name } = views.nodes[box.node] ?? {};
            const hidden = new Set(views.neighboursOf(box.node).filter((other) => !shown.has(other))).size;
            const [left, top] = [-box.width / 2, -box.height / 2];
            return (
              // biome-ignore lint/a11y/useSemanticElements: SVG has no button
              <g
                key={box.node}
                class="node"
                data-tone={type}
                transform={`translate(${box.x} ${box.y})`}
                role="button"
                tabindex={box.node === tabStop ? 0 : -1}
                aria-pressed={box.node === chosen}
                onClick={() => onChoose(box.node)}
                onDblClick={() => onOpen(box.node)}
                onKeyDown={(event) => onKey(event, box)}
              >
                <title>{`${kind} ${name}, ${box.subtitle}`}</title>
                <rect
                  x={left}
                  y={top}
                  width={box.width}
                  height={box.height}
                  rx={type === 'control-flow' ? 21 : type === 'operation' ? 2 : 8}
                />
                <text y={-2}>{box.title}</text>
                <text y={13} class="subtitle">
                  {box.subtitle}
                </text>
                {hidden > 0 && (
                  <text x={-left - 4} y={top + 3} class="hidden-count">
                    +{hidden}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      </div>
      <fieldset class="choices zoom" aria-label="Zoom">
        <button type="button" aria-label="Zoom out" onClick={() => setScale(Math.max(0.1, scale / ZOOM_STEP))}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => setScale(Math.min(3, scale * ZOOM_STEP))}>
          +
        </button>
        <button type="button" onClick={() => setScale(fitted())}>
          Fit
        </button>
      </fieldset>
    </div>
  );
}

/** The next box in a direction. Straying sideways counts for more than distance. */
function nearest(boxes: readonly Box[], from: Box, [right, down]: [number, number]): Box {
  const ahead = (box: Box) => (box.x - from.x) * right + (box.y - from.y) * down;
  const cost = (box: Box) => ahead(box) + 2 * Math.abs((box.x - from.x) * down + (box.y - from.y) * right);
  return boxes.filter((box) => ahead(box) > 1).sort((one, other) => cost(one) - cost(other))[0] ?? from;
}
