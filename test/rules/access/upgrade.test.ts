import { test } from 'vitest';
import { unprotectedUpgrade } from '../../../src/rules/security/access/unprotected-upgrade.ts';
import { expectFindings } from '../../support/program.ts';

test('an empty hook of a missing UUPS base is reported, unless an heir fills it in', () => {
  expectFindings(
    unprotectedUpgrade,
    `import {UUPSUpgradeable} from "gone/UUPSUpgradeable.sol";
    contract Open is UUPSUpgradeable { function _authorizeUpgrade(address) internal override {} } // finding medium
    contract Base is UUPSUpgradeable { function _authorizeUpgrade(address) internal virtual override {} }
    contract Closed is Base { function _authorizeUpgrade(address) internal override onlyOwner {} }`,
  );
});

test('code that sets a proxy up and replaces itself is doubtful', () => {
  expectFindings(
    unprotectedUpgrade,
    `contract Setup {
      uint chain;
      function setup(address next, uint id) external {
        chain = id;
        assembly { sstore(0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc, next) } // finding low
      }
    }`,
  );
});
