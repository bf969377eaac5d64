import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

/** Of the browser that `CHROMIUM` names, or else the `chromium` on the path. Empty if there is none. */
export function browserPath(): string {
  const name = process.env.CHROMIUM ?? 'chromium';
  return spawnSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).stdout?.trim() ?? '';
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = browserPath();
  if (!executablePath) throw new Error('there is no chromium on the path; CHROMIUM can name another program');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Opens a report from the disk. `faults` gathers every console message, error, dialog and request for anything else. */
export async function openReport(
  browser: Browser,
  file: string,
  options: BrowserContextOptions = {},
): Promise<{ page: Page; faults: string[] }> {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
  const faults: string[] = [];
  page.on('console', (message) => faults.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => faults.push(`error: ${error.message}`));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on('request', (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  await page
    .locator('main')
    .waitFor()
    .catch((cause) => {
      throw new Error(`the report did not open: ${faults.join('; ')}`, { cause });
    });
  return { page, faults };
}
