import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Fuzzer } from './fuzz.ts';
import { SHARES } from './shares.ts';

const fuzzer = await Fuzzer.start();
afterAll(() => fuzzer.stop());

test.each(Object.entries(SHARES))('no input makes %s crash or hang', async (name, share) => {
  const inputs = 50 + 3 * share;
  const { accepted, failures } = await fuzzer.run({ name, seed: 1, from: 0, to: inputs });
  expect(failures.map(({ error, input, shrunk }) => [error, shrunk ?? input])).toEqual([]);
  // Input that is always turned away at the door would test nothing behind it.
  expect(accepted).toBeGreaterThan(0);
});

test('a crash is shrunk, and the run goes on after it and after a hang', async () => {
  const faulty = await Fuzzer.start({ worker: join(import.meta.dirname, 'faulty-worker.ts'), hangSeconds: 0.5 });
  onTestFinished(() => faulty.stop());
  expect(await faulty.run({ name: 'parser', seed: 1, from: 0, to: 4 })).toMatchObject({
    accepted: 2,
    failures: [
      { index: 1, error: expect.stringContaining('crashed'), shrunk: 'crash ' },
      { index: 2, error: 'no answer after 0.5 s', input: 'hang' },
    ],
  });
});
