import { expect, test } from 'vitest';
import { savingText } from '../../src/report/phrases.ts';

test('a saving names each occasion, and a cost as a cost', () => {
  expect([{ call: 2100, deploy: 1_022_100 }, { call: -24, deploy: 9000 }, { iteration: 100 }].map(savingText)).toEqual([
    'Saves about 2,100 gas a call and 1,022,100 gas at deployment.',
    'Saves about 9,000 gas at deployment; costs about 24 gas a call.',
    'Saves about 100 gas an iteration.',
  ]);
});
