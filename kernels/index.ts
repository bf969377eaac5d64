// AssemblyScript. A `usize` is a byte address in the arena's memory, and matrices are row-major float32.
export * from './activation';
export * from './gemm';
export * from './graph-attention';
export * from './graph-edges';
export * from './graph-features';
export * from './graph-layer';
export * from './graph-pooling';
export * from './lstm';
export * from './softmax';
export * from './units';
export * from './vector';
