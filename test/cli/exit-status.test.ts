import { expect, test } from 'vitest';
import { exitStatus } from '../../src/cli/exit-status.ts';

test.each([
  [true, 'medium', 0],
  [true, 'low', 1],
  [true, 'gas', 1],
  [true, 'none', 0],
  [false, 'low', 2],
  [false, 'none', 2],
])('with one low finding, complete: %s, --fail-on %s gives %i', (isComplete, failOn, status) => {
  expect(exitStatus(isComplete, { high: 0, medium: 0, low: 1, gas: 0, info: 0 }, failOn)).toBe(status);
});
