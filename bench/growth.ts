// What ten times the input costs, in one warm process with all rules and both models. Prints a Markdown table.

import { pathToFileURL } from 'node:url';
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { markdownTable } from 'markdown-table';
import { median } from 'simple-statistics';
import { packageFile } from '../src/package-file.ts';
import * as inputs from './growth-inputs.ts';

const { checkRecord }: typeof import('../src/index.ts') = await import(
  pathToFileURL(packageFile('dist/index.js')).href
);

const SHAPES: [name: string, generate: inputs.Generator, size: number][] = [
  ['Files', inputs.files, 100],
  ['Statements in one function', inputs.functionLength, 500],
  ['Levels of inheritance', inputs.inheritanceDepth, 39],
  ['Calls among entry points that all call each other', inputs.callDensity, 500],
  ['Entry points that each call the next', inputs.callDepth, 15],
  ['Entry points that share storage', inputs.entryPoints, 200],
];
const SMALL_RUNS = 5;

/** Memory is all that is allocated, which unlike the peak does not depend on when the collector runs. */
function costOf(sources: Record<string, string>) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  const started = process.cpuUsage();
  const { status, problems } = checkRecord({ sources });
  const { user, system } = process.cpuUsage(started);
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics)
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  if (status !== 'ok') throw new Error(`the analysis was ${status}: ${problems[0]?.message}`);
  return { milliseconds: (user + system) / 1000, megabytes: bytes / 2 ** 20 };
}

const compared = (small: number, large: number) => [
  `${small.toFixed(0)} to ${large.toFixed(0)}`,
  (large / small).toFixed(1),
];

const rows = SHAPES.map(([name, generate, size]) => {
  // The large input goes first and again last, so that neither size pays for compiling the code.
  costOf(generate(size * 10));
  const small = Array.from({ length: SMALL_RUNS }, () => costOf(generate(size)));
  const large = costOf(generate(size * 10));
  return [
    name,
    `${size} to ${size * 10}`,
    ...compared(median(small.map(({ milliseconds }) => milliseconds)), large.milliseconds),
    ...compared(median(small.map(({ megabytes }) => megabytes)), large.megabytes),
  ];
});
console.log(markdownTable([['What grows', 'Size', 'CPU ms', 'Ratio', 'MB allocated', 'Ratio'], ...rows]));
