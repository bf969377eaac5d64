import type { FunctionDefinition } from '../syntax/tree.ts';
import { FEATURE_COUNT, type GraphNode, NODE_TYPES } from './types.ts';

export interface DescribedNode extends GraphNode {
  /** Loops around it in its own function; a loop counts itself. */
  loopDepth: number;
  definition: FunctionDefinition | undefined;
}

const VISIBILITY_COLUMNS = { public: 4, external: 5, internal: 6, private: 7 };
const MUTABILITY_COLUMNS = { payable: 8, view: 9, pure: 10 };
const LOOP_DEPTH = 11;
const PARAMETERS = 12;
const POSITION = 13;
const CONSTRUCTOR = 14;
const OUT_DEGREE = 15;

const scaled = (count: number, most: number) => Math.min(count / most, 1);

/** The 16 features of GasGAT's section 3.3.1, each from 0 to 1. */
export function nodeFeatures(nodes: readonly DescribedNode[], edgeSources: Int32Array): Float32Array {
  const degrees = new Int32Array(nodes.length);
  for (const source of edgeSources) degrees[source] = (degrees[source] ?? 0) + 1;
  const features = new Float32Array(nodes.length * FEATURE_COUNT);
  nodes.forEach(({ type, name, definition, loopDepth, file, span }, at) => {
    const row = at * FEATURE_COUNT;
    features[row + NODE_TYPES.indexOf(type)] = 1;
    features[row + LOOP_DEPTH] = scaled(loopDepth, 5);
    features[row + POSITION] = scaled(file.position(span.start).line, file.lineCount);
    features[row + OUT_DEGREE] = scaled(degrees[at] ?? 0, 20);
    if (type === 'function' && (definition ? definition.form : name) === 'constructor') features[row + CONSTRUCTOR] = 1;
    if (!definition) return;
    features[row + VISIBILITY_COLUMNS[definition.visibility]] = 1;
    if (definition.mutability !== 'nonpayable') features[row + MUTABILITY_COLUMNS[definition.mutability]] = 1;
    features[row + PARAMETERS] = scaled(definition.parameters.length, 10);
  });
  return features;
}
