// Times how long the HTML report of a package takes to open in Chromium, each time in a new browser context.

import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { launchBrowser, openReport } from './browser.ts';
import { measure, SOLASSAY } from './measure.ts';

const ROUNDS = 5;
const [source = 'node_modules/@openzeppelin/contracts'] = process.argv.slice(2);

const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
const file = join(folder, 'report.html');
const browser = await launchBrowser();
try {
  measure([...SOLASSAY, 'check', '--format', 'html', '--out', file], source, [0, 1]);
  const rounds: { wall: number; busy: number; faults: string[] }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { page, faults } = await openReport(browser, file);
    // From the start of the navigation. The page is blank until it draws the summary.
    const paint = await page.waitForFunction(
      () => performance.getEntriesByName('first-contentful-paint')[0]?.startTime,
    );
    const wall = Number(await paint.jsonValue());
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    const { metrics } = await session.send('Performance.getMetrics');
    rounds.push({
      wall: wall / 1000,
      busy: metrics.find(({ name }) => name === 'ProcessTime')?.value ?? Number.NaN,
      faults,
    });
    await page.close();
  }
  console.table({
    'file, MB': (statSync(file).size / 1e6).toFixed(2),
    'open, median wall s': median(rounds.map(({ wall }) => wall)).toFixed(2),
    'open, slowest wall s': Math.max(...rounds.map(({ wall }) => wall)).toFixed(2),
    "page's process, median CPU s": median(rounds.map(({ busy }) => busy)).toFixed(2),
    'errors and requests': rounds.flatMap(({ faults }) => faults).join('; ') || 'none',
  });
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
