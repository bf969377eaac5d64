/** In text that starts at a token. Strings are matched too, so that nothing in one is taken for a comment. */
export const STRINGS_AND_COMMENTS =
  /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'|\/\/.*|\/\*[\s\S]*?\*\//g;

/** The code with a space for each comment. */
export function withoutComments(code: string): string {
  return code.includes('/')
    ? code.replace(STRINGS_AND_COMMENTS, (match) => (match.startsWith('/') ? ' ' : match))
    : code;
}
