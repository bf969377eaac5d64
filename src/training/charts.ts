import { type EChartsOption, init } from 'echarts';

export interface LineChart {
  title: string;
  xLabel: string;
  yLabel: string;
  lines: { name: string; points: [x: number, y: number][]; dashed?: boolean }[];
}

/** Any ECharts picture, as a static SVG document. */
export function renderChart(title: string, option: EChartsOption): string {
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: 640, height: 400 });
  const heading = { text: title, left: 'center', textStyle: { fontSize: 15 } };
  chart.setOption({ animation: false, backgroundColor: '#fff', title: heading, ...option });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return `${svg}\n`;
}

export function lineChart({ title, xLabel, yLabel, lines }: LineChart): string {
  const axis = (name: string) => ({ type: 'value', name, nameLocation: 'middle', scale: true }) as const;
  return renderChart(title, {
    legend: { bottom: 4 },
    grid: { top: 50, right: 30, bottom: 80, left: 70 },
    xAxis: { ...axis(xLabel), nameGap: 26 },
    yAxis: { ...axis(yLabel), nameGap: 46 },
    series: lines.map(({ name, points, dashed }) => ({
      type: 'line',
      name,
      data: points,
      showSymbol: false,
      lineStyle: { type: dashed ? 'dashed' : 'solid' },
    })),
  });
}
