/** How many of each 1,000 inputs go to each target. */
export const SHARES = {
  parser: 340,
  analysis: 80,
  models: 5,
  bytecode: 40,
  record: 120,
  'standard-json': 80,
  'explorer-answer': 80,
  artifact: 70,
  foundry: 25,
  remappings: 20,
  hardhat: 25,
  configuration: 20,
  baseline: 60,
  weights: 25,
  corpus: 10,
};

export type TargetName = keyof typeof SHARES;
