import { posix } from 'node:path';

/** A result's path as a relative URL from the repository's root. `folder` is the working folder within the repository. */
export function repositoryUrl(folder: string, file: string): string {
  // Going through UTF-8 replaces lone surrogates, which cannot be encoded.
  const path = Buffer.from(posix.join(folder, file.replace(/^\/+/, ''))).toString();
  const encode = (segment: string) => encodeURIComponent(segment).replaceAll('(', '%28').replaceAll(')', '%29');
  return path.split('/').map(encode).join('/');
}
