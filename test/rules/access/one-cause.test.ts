import { expect, test } from 'vitest';
import { controlledDelegatecall } from '../../../src/rules/security/access/controlled-delegatecall.ts';
import { unauthenticatedCallback } from '../../../src/rules/security/access/unauthenticated-callback.ts';
import { unprotectedUpgrade } from '../../../src/rules/security/access/unprotected-upgrade.ts';
import { findingsOf } from '../../support/program.ts';

test('an open upgrade with two entry points is one finding', () => {
  const source = `contract Logic {
    function point(address next) private { assembly { sstore(0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc, next) } }
    function upgradeTo(address next) external { point(next); }
    function upgradeToAndCall(address next, bytes calldata data) external { point(next); (bool done, ) = next.delegatecall(data); require(done); }
  }`;
  const findings = [unprotectedUpgrade, controlledDelegatecall].flatMap((rule) => findingsOf(rule, source));
  expect(findings).toMatchObject([{ severity: 'high', line: 4 }]);
});

test("a callback that pays its caller any amount of the contract's token is serious", () => {
  expect(findingsOf(unauthenticatedCallback, unauthenticatedCallback.bad)).toMatchObject([{ severity: 'medium' }]);
});
