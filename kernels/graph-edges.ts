/**
 * Groups edges by target, with one self-loop first in each group. Node i's neighbours are `neighbours[starts[i]]` up to
 * `neighbours[starts[i + 1]]`, and `slots` gets each edge's index there. False if an edge names a missing node.
 */
export function groupEdges(
  starts: usize,
  neighbours: usize,
  slots: usize,
  sources: usize,
  targets: usize,
  nodes: usize,
  edges: usize,
): bool {
  memory.fill(starts, 0, nodes * 4 + 4);
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const source = load<usize>(sources + at);
    const target = load<usize>(targets + at);
    if (source >= nodes || target >= nodes) return false;
    const count = load<u32>(starts + target * 4, 4) + u32(source !== target);
    store<u32>(starts + target * 4, count, 4);
    store<u32>(slots + at, source === target ? 0 : count);
  }
  for (let node: usize = 0; node < nodes; node++) {
    const start = load<usize>(starts + node * 4);
    store<usize>(neighbours + start * 4, node);
    store<usize>(starts + node * 4, start + 1 + load<usize>(starts + node * 4, 4), 4);
  }
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const slot = load<usize>(slots + at) + load<usize>(starts + load<usize>(targets + at) * 4);
    store<usize>(slots + at, slot);
    store<u32>(neighbours + slot * 4, load<u32>(sources + at));
  }
  return true;
}
