import { keccak_256 } from '@noble/hashes/sha3.js';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { Artifact, Build, Code } from '../artifact.ts';

/** From its name alone, so that it is the same in every build. */
export function libraryAddress(id: string): Address {
  return `0x${Buffer.from(keccak_256(Buffer.from(id))).toString('hex', 0, 20)}`;
}

export function link(code: Code): Hex {
  const bytes = Buffer.from(code.bytes);
  for (const [id, offsets] of code.links) {
    const address = libraryAddress(id).slice(2);
    for (const offset of offsets) bytes.write(address, offset, 'hex');
  }
  return `0x${bytes.toString('hex')}`;
}

export function artifactIn(build: Build, id: string): Artifact {
  const artifact = build.artifacts.get(id);
  if (!artifact) throw new Error(`${id} is not in the build`);
  return artifact;
}

/** Those that it links, and those that they link. */
export function librariesOf(build: Build, artifact: Artifact): Artifact[] {
  const found = new Set([artifact]);
  for (const { creation } of found) for (const id of creation.links.keys()) found.add(artifactIn(build, id));
  return [...found].slice(1);
}
