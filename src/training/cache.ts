import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ArrayFile, type Format, FormatError, readArrayFile, writeArrayFile } from '../nn/array-file.ts';

/** Work that survives a kill. An entry counts only under the `key` that it was written with. */
export class Cache {
  constructor(
    private readonly folder: string,
    private readonly format: Format,
    private readonly key: string,
    private readonly log: (line: string) => void,
  ) {}

  read<Content extends ArrayFile>(name: string): Content | undefined {
    const path = join(this.folder, name);
    if (!existsSync(path)) return undefined;
    try {
      const { metadata, arrays } = readArrayFile<{
        metadata: { key: string; content: unknown };
        arrays: Content['arrays'];
      }>(path, this.format);
      return metadata.key === this.key ? ({ metadata: metadata.content, arrays } as Content) : undefined;
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      this.log(`${error.message}. It is being made again.`);
      return undefined;
    }
  }

  write<Content extends ArrayFile>(name: string, { metadata, arrays }: Content): void {
    writeArrayFile(join(this.folder, name), this.format, { metadata: { key: this.key, content: metadata }, arrays });
  }
}
