import { LineChart } from 'echarts/charts';
import { GridComponent } from 'echarts/components';
import { init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ContractProfile, Growth } from '../../../../core/profile-result.ts';
import { grouped } from '../../../printable.ts';
import { growthText } from '../../../profile.ts';
import { Badge, Card, Table, usePaged } from '../parts.tsx';

use([LineChart, GridComponent, SVGRenderer]);

const FIRST_CHARTS = 12;
const SIZE = { width: 620, height: 280 };

function inputsOf(contracts: readonly ContractProfile[]) {
  return contracts.flatMap(({ name, functions }) =>
    functions.flatMap(({ signature, growth }) => growth.map((series) => ({ name, signature, series }))),
  );
}

export function growingInputs(contracts: readonly ContractProfile[]) {
  return inputsOf(contracts)
    .filter(({ series }) => series.shape !== 'constant')
    .sort((one, other) => other.series.perItem - one.series.perItem);
}

export function GrowthCurves({ contracts }: { contracts: readonly ContractProfile[] }) {
  const [growing, more] = usePaged(growingInputs(contracts), FIRST_CHARTS);
  const flat = inputsOf(contracts).filter(({ series }) => series.shape === 'constant');
  return (
    <>
      {growing.length === 0 && <p class="empty">No function's gas was seen to grow with its input.</p>}
      <div class="charts">
        {growing.map(({ name, signature, series }, at) => (
          <Card
            key={at}
            title={
              <>
                <code>{`${name}.${signature}`}</code>{' '}
                <Badge tone={series.shape === 'quadratic' ? 'high' : 'medium'}>{series.shape}</Badge>
              </>
            }
            note={`${growthText(series)}.`}
          >
            <Curve series={series} />
            <Table
              rows={[series]}
              columns={[
                { title: series.input, cell: () => 'Gas' },
                ...series.points.map(({ size, gas }) => ({ title: grouped(size), figure: () => gas })),
              ]}
            />
          </Card>
        ))}
      </div>
      {more}
      {flat.length > 0 && (
        <Card title="Inputs that did not raise gas">
          <Table
            rows={flat}
            columns={[
              { title: 'Function', cell: ({ name, signature }) => <code>{`${name}.${signature}`}</code> },
              { title: 'Input', cell: ({ series }) => <code>{series.input}</code> },
              { title: 'Largest size tried', figure: ({ series }) => series.points.at(-1)?.size },
            ]}
          />
        </Card>
      )}
    </>
  );
}

function Curve({ series }: { series: Growth }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // The library sizes its own element in pixels, so only the picture is kept, to scale with the page and the paper.
    const scratch = document.createElement('div');
    const chart = init(scratch, undefined, { renderer: 'svg', ...SIZE });
    const axis = {
      type: 'value',
      nameLocation: 'middle',
      nameTextStyle: { color: 'var(--muted)' },
      axisLabel: { color: 'var(--muted)' },
      axisLine: { lineStyle: { color: 'var(--edge)' } },
      splitLine: { lineStyle: { color: 'var(--border)' } },
    };
    chart.setOption({
      animation: false,
      textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
      grid: { left: 8, right: 16, top: 12, bottom: 8 },
      xAxis: { ...axis, name: series.input, nameGap: 26 },
      yAxis: { ...axis, name: 'execution gas' },
      series: {
        type: 'line',
        data: series.points.map(({ size, gas }) => [size, gas]),
        symbol: 'circle',
        symbolSize: 8,
        silent: true,
        color: 'var(--blue)',
        areaStyle: { opacity: 0.1 },
      },
    });
    const picture = scratch.querySelector('svg')?.cloneNode(true) as SVGElement;
    picture.setAttribute('viewBox', `0 0 ${SIZE.width} ${SIZE.height}`);
    picture.removeAttribute('style');
    holder.current?.replaceChildren(picture);
  }, [series]);
  return <div ref={holder} class="curve" role="img" aria-label={`Gas against ${series.input}`} />;
}
