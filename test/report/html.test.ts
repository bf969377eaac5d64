import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, test as anyTest, expect } from 'vitest';
import { browserPath, launchBrowser, openReport } from '../../bench/browser.ts';
import { checkPage } from '../../src/report/html/index.ts';
import { solassay } from '../cli/run.ts';
import { checkedSource, largeContract } from './html-support.ts';
import { fullRun } from './run.ts';

const MARKUP = '</script><!--<script><img src=x onerror=alert(1)>&amp;';
const TALLY = `pragma solidity ^0.8.20;
contract Tally {
    uint256 total;
    function add(uint256[] memory amounts) external {
        for (uint256 i = 0; i < amounts.length; i++) {
            total += amounts[i]; // ${MARKUP}
        }
    }
}
`;

const folder = mkdtempSync(join(tmpdir(), 'solassay-html-'));
const browser = browserPath() ? await launchBrowser() : undefined;
const test = anyTest.skipIf(!browser);
writeFileSync(join(folder, 'Tally.sol'), TALLY);
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

const eventually = (read) => expect.poll(read, { timeout: 30_000 });

async function open(html) {
  const file = join(folder, 'report.html');
  writeFileSync(file, html);
  const { page, faults } = await openReport(browser, file);
  const go = async (title) => {
    await page.getByRole('navigation', { name: 'Sections' }).getByText(title).click();
    await page.locator('.tab > h2', { hasText: title }).waitFor({ state: 'attached' });
  };
  const close = async () => {
    expect(faults).toEqual([]);
    await page.close();
  };
  return { page, go, close, text: (selector = 'main') => page.locator(selector).first().innerText() };
}

async function violations(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  const found = await page.evaluate(`axe.run({ runOnly: ['wcag2a', 'wcag2aa'], preload: false })`);
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

test('a check can be filtered, read and explored with the keyboard, in both themes and on paper', async () => {
  const { stdout, status } = solassay(['check', '--format', 'html'], 'examples/market');
  const { findings } = JSON.parse(solassay(['check', '--format', 'json'], 'examples/market').stdout);
  expect(status).toBe(1);
  const { page, go, close, text } = await open(stdout);
  const listed = page.locator('.browse > nav a');
  expect(await text('h1')).toBe('market');

  await go('Findings');
  expect(await listed.count()).toBe(findings.length);
  await listed.first().press('ArrowDown');
  await page.locator('a[href="#findings/1"][aria-current]:focus').waitFor();
  await page.getByRole('button', { name: /^high/ }).press('Enter');
  await eventually(() => listed.count()).toBe(findings.filter(({ severity }) => severity === 'high').length);
  await page.getByRole('searchbox').fill('reentrancy');
  await eventually(() => text('.row mark')).toBe('to');
  const { trace } = findings.find(({ rule }) => rule === 'reentrancy');
  expect(await page.locator('.code .step').count()).toBe(trace.length);
  expect(await violations(page)).toEqual([]);

  await page.locator('article button.place').first().press('Enter');
  expect(await text('dialog')).toContain('abstract contract Royalties');
  await page.keyboard.press('Escape');

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.getByRole('button', { name: 'Dark theme' }).press('Enter');
  expect(await background()).not.toBe(light);

  await go('Graph');
  await page.getByRole('button', { name: 'All nodes' }).click();
  await page.getByRole('button', { name: /^function withdraw/ }).click();
  await eventually(() => text('.inspector')).toContain('owed[msg.sender] = 0;');
  expect(await text('.inspector table')).toMatch(/_send.*\s+[01]\.\d\d/);
  await page.keyboard.press('ArrowRight');
  await eventually(() => text('.inspector h3')).not.toBe('withdraw');
  await page.locator('.node[aria-pressed=true]:focus').waitFor();
  expect(await violations(page)).toEqual([]);

  await page.evaluate('dispatchEvent(new Event("beforeprint"))');
  expect(await page.locator('article').count()).toBe(findings.length);
  await close();
});

test('markup and hidden characters in sources, names and messages show as text', async () => {
  const full = fullRun(MARKUP);
  const flawed = `contract A { /* ${MARKUP} \u202e */ function f() external { require(true, "${MARKUP}"); selfdestruct(payable(msg.sender)); } }`;
  const path = `${MARKUP}.sol`;
  const run = checkedSource(flawed, path);
  const [first, ...others] = full.result.contracts.toReversed();
  const risk = { ...first.risk, inputs: ['bytecode'], reasons: [{ name: MARKUP, weight: 1.5, pc: 412 }] };
  const result = {
    ...full.result,
    findings: [...run.result.findings, ...full.result.findings],
    contracts: [{ ...first, risk }, ...others, ...run.result.contracts],
  };
  const html = checkPage({ ...run, result }, run.graphs, ['<b>&amp;']);
  expect(html).not.toContain('onerror=alert');
  const { page, go, close, text } = await open(html);
  expect(await text('h1')).toBe('<b>&amp;');
  expect(await text()).toMatch(/This report is incomplete\. 2 problems[\s\S]*Suppressed: 2 by comments/);

  await go('Findings');
  expect(await text('.code')).toContain(path);
  expect(await text('.code .row code')).toBe(flawed.replace('\u202e', '\\u202e'));
  for (const title of ['Contracts', 'Graph', 'Coverage']) {
    await go(title);
    expect(await text()).toContain(MARKUP);
  }
  await page.evaluate('dispatchEvent(new Event("beforeprint"))');
  for (const part of ['0x3ccfd60b pc 412', 'after 2 days', 'Saves about 2,100 gas', 'What raised', 'Refuted finding']) {
    expect(await text()).toContain(part);
  }
  expect(await page.locator('img, script').count()).toBe(2);

  // Nor could a later mistake turn text into markup.
  await close();
  const again = await open(html);
  await expect(again.page.evaluate('document.body.innerHTML = "<b>"')).rejects.toThrow('TrustedHTML');
  await again.page.close();
});

test('any node of a 2,000-node graph is a search away', async () => {
  const run = checkedSource(largeContract());
  const { page, go, close, text } = await open(checkPage(run, run.graphs, ['.']));
  await go('Graph');
  await page.getByRole('button', { name: 'By function' }).click();
  await eventually(() => text('.explorer output')).toMatch(/^[34]\d of 2,\d{3} nodes$/);
  await page.getByRole('searchbox').fill('_enter177');
  await page.locator('.matches button').first().click();
  await eventually(() => text('.inspector')).toContain('book177[id] += 1;');
  expect(await page.locator('.node title').allTextContents()).toContainEqual(expect.stringContaining('post177'));
  await close();
});

test('a profile shows its dearest line and its growth', async () => {
  const { stdout } = solassay(['profile', 'Tally.sol', '--effort', '0.2', '--format', 'html'], folder);
  const { page, go, close, text } = await open(stdout);
  expect(await text()).toContain('Measured 1 of 1 function');
  await go('Gas by line');
  expect(await text('.heat-map tbody tr')).toContain('Tally.sol:6');
  expect(await text('.row[style*="--heat: 1"]')).toContain(`total += amounts[i]; // ${MARKUP}`);
  await go('Growth');
  expect(await page.locator('.curve text').allTextContents()).toContain('amounts.length');
  expect(await page.locator('footer pre').textContent()).toContain('Apache ECharts');
  await close();
});

test('a profile shows what grew since an earlier one', async () => {
  const profile = (...flags) =>
    solassay(['profile', 'Grown.sol', '--effort', '0.2', '--sizes', '1,2', ...flags], folder);
  const write = (members) =>
    writeFileSync(join(folder, 'Grown.sol'), `pragma solidity ^0.8.20; contract Grown { uint a; uint b; ${members} }`);
  write('function set() external { a = 1; } function gone() external { b = 2; }');
  profile('--format', 'json', '--out', 'before.json');
  write('function set() external { a = 1; b = 1; } function added() external { b = 3; }');
  const { stdout, status } = profile('--against', 'before.json', '--format', 'html');
  const { close, text } = await open(stdout);
  expect(status).toBe(1);
  for (const row of [/set\(\).*\+\d+\.\d%.*over the threshold/, /added\(\).*new/, /gone\(\).*not measured/])
    expect(await text()).toMatch(row);
  await close();
});

test('an optimization shows each rewrite on its diff, and saves a patch', async () => {
  const { stdout } = solassay(['optimize', 'Tally.sol', '--format', 'html'], folder);
  const { page, go, close, text } = await open(stdout);
  await go('Rewrites');
  expect(await text('.diff figcaption')).toMatch(/saves [\d,]+ on calls/);
  expect(await text('.diff')).toContain(MARKUP);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save the patch').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(/^--- a\/Tally\.sol\n\+\+\+ b\/Tally\.sol\n@@/);
  await close();
});

test('a run that failed says so', async () => {
  const { stdout, status } = solassay(['check', 'Missing.sol', '--format', 'html'], folder);
  const { close, text } = await open(stdout);
  expect(status).toBe(2);
  expect(await text()).toContain('Nothing could be analysed.');
  await close();
});
