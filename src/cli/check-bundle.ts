// All that `check` runs, built as one script so that it can be loaded already compiled.
export { checkWithSources } from '../engine/check.ts';
export { formatText } from '../report/text.ts';
