import type { Rule } from '../../rule.ts';
import { arbitraryCall } from './arbitrary-call.ts';
import { arbitraryStorageWrite } from './arbitrary-storage-write.ts';
import { arbitraryTransferFrom } from './arbitrary-transfer-from.ts';
import { controlledDelegatecall } from './controlled-delegatecall.ts';
import { delegatecallInLoop } from './delegatecall-in-loop.ts';
import { foreignLockReset } from './foreign-lock-reset.ts';
import { ineffectiveGuard } from './ineffective-guard.ts';
import { privilegedDrain } from './privileged-drain.ts';
import { txOrigin } from './tx-origin.ts';
import { unauthenticatedCallback } from './unauthenticated-callback.ts';
import { unauthorizedDebit } from './unauthorized-debit.ts';
import { unprotectedAuthority } from './unprotected-authority.ts';
import { unprotectedFundOperation } from './unprotected-fund-operation.ts';
import { unprotectedInitializer } from './unprotected-initializer.ts';
import { unprotectedMint } from './unprotected-mint.ts';
import { unprotectedSelfdestruct } from './unprotected-selfdestruct.ts';
import { unprotectedSetting } from './unprotected-setting.ts';
import { unprotectedUpgrade } from './unprotected-upgrade.ts';
import { unprotectedWithdrawal } from './unprotected-withdrawal.ts';
import { unvettedContract } from './unvetted-contract.ts';
import { writeProtection } from './write-protection.ts';

export const ACCESS_RULES: Rule[] = [
  arbitraryCall,
  arbitraryStorageWrite,
  arbitraryTransferFrom,
  controlledDelegatecall,
  delegatecallInLoop,
  foreignLockReset,
  ineffectiveGuard,
  privilegedDrain,
  txOrigin,
  unauthenticatedCallback,
  unauthorizedDebit,
  unprotectedAuthority,
  unprotectedFundOperation,
  unprotectedInitializer,
  unprotectedMint,
  unprotectedSelfdestruct,
  unprotectedSetting,
  unprotectedUpgrade,
  unprotectedWithdrawal,
  unvettedContract,
  writeProtection,
];
