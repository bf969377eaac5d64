import { describe, expect, test } from 'vitest';
import { checkRecord } from '../../src/engine/check-record.ts';
import { RULES } from '../../src/rules/index.ts';
import { checked, contract, flawed, KILL, linesOf, RULE } from './support.ts';

/** `a` has its flaw on line 6 and `b` on line 10. The comments go on the lines that their keys name. */
function commented(comments, options?) {
  const lines = contract(`\nfunction a() external {\n\n${KILL}\n}\n\nfunction b() external {\n${KILL}\n}\n`).split(
    '\n',
  );
  const text = lines.map((line, at) => `${line} ${comments[at + 1] ?? ''}`).join('\r\n');
  return checked({ 'A.sol': `\uFEFF${text}` }, options);
}
const warningsOf = ({ warnings }) => warnings.map(({ line, message }) => `${line}: ${message}`);

describe('comments', () => {
  test.each([
    [{}, [6, 10]],
    [{ 5: `// solassay-disable-next-line ${RULE} -- meant` }, [10]],
    [{ 4: `/* solassay-disable-next-line ${RULE}: meant */`, 5: '// More words.' }, [10]],
    [{ 10: '// solassay-disable-line all -- meant' }, [6]],
    [{ 3: `/// solassay-disable-start ${RULE} -- meant`, 8: '// solassay-disable-end' }, [10]],
    [{ 12: `// solassay-disable-file ${RULE} -- meant` }, []],
    [{ 5: '// slither-disable-next-line tx-origin,suicidal' }, [10]],
    [{ 3: '//slither-disable-next-line suicidal' }, [10]],
    [{ 8: '// slither-disable-start all' }, [6]],
    [{ 3: '// slither-disable-start suicidal', 8: '// slither-disable-end suicidal' }, [10]],
    [{ 5: '// slither-disable-next-line tx-origin, suicidal' }, [6, 10]],
    [{ 5: '// slither-disable-next-line naming-convention' }, [6, 10]],
  ])('%j leaves %j', (comments, lines) => {
    const result = commented(comments);
    expect([linesOf(result), result.suppressed.comments, result.warnings]).toEqual([lines, 2 - lines.length, []]);
  });

  test.each([
    [{ 5: `// solassay-disable-next-line ${RULE}` }, [10], /^5: .*no reason/],
    [{ 5: '// solassay-disable-next-line suicide -- meant' }, [6, 10], /"suicide", which is no rule/],
    [{ 5: '// solassay-disable-next-line -- meant' }, [6, 10], /names no rule/],
    [{ 5: `// solassay-disable-next-line ${RULE}, tx-origin -- meant` }, [10], /tx-origin hides nothing/],
    [{ 3: `// solassay-disable-next-line ${RULE} -- meant` }, [6, 10], /hides nothing/],
    [{ 5: `// solassay-disable ${RULE} -- meant` }, [6, 10], /"solassay-disable" is unknown/],
    [{ 8: `// solassay-disable-start ${RULE} -- meant` }, [6], /rest of the file/],
    [{ 8: '// solassay-disable-end' }, [6, 10], /no solassay-disable-start/],
  ])('%j gets a warning', (comments, lines, warning) => {
    const result = commented(comments);
    expect([result.status, linesOf(result), warningsOf(result)]).toEqual([
      'ok',
      lines,
      [expect.stringMatching(warning)],
    ]);
  });

  test.each(['tx-origin as all keepers are trusted', 'tx-origin - all are trusted', 'tx-origin, all are trusted'])(
    'a word of a reason is no name: %s',
    (text) => expect(linesOf(commented({ 5: `// solassay-disable-next-line ${text}` }))).toEqual([6, 10]),
  );

  test('a comment hides no other line that shares the cause', () => {
    const comment = '// solassay-disable-line lossy-cast -- meant';
    const left = (first, second) => {
      const body = `\na = uint64(x); ${first}\nb = uint32(y); ${second}\n`;
      const result = checked({
        'A.sol': contract(`uint64 a; uint32 b; function f(uint x, uint y) external {${body}}`),
      });
      return [linesOf(result, 'lossy-cast'), result.warnings];
    };
    expect([left('', ''), left(comment, ''), left(comment, comment)]).toEqual([
      [[4], []],
      [[5], []],
      [[], []],
    ]);
  });

  test('text in a string is no comment', () => {
    expect(linesOf(commented({ 3: 'string s = "// solassay-disable-file all -- x";' }))).toEqual([6, 10]);
  });

  test.each([
    ['// solassay-disable-next-line tx-origin -- meant\nrequire(\n\ntx.origin == owner,\n"no"\n);'],
    ['require(\ntx.origin == owner,\n"no"\n); // solassay-disable-line tx-origin -- meant'],
  ])('a comment covers a statement that is wrapped over lines', (statement) => {
    const source = contract(`address owner = msg.sender; function close() external {\n${statement}\n${KILL} }`);
    const result = checked({ 'A.sol': source });
    expect([linesOf(result, 'tx-origin'), result.suppressed.comments]).toEqual([[], 1]);
  });

  test("Slither's `all` leaves what Slither cannot find", () => {
    const { id, bad } = RULES.find(({ id }) => id === 'unprotected-mint');
    expect(linesOf(checked({ 'A.sol': `// slither-disable-start all\n${bad}` }), id)).not.toEqual([]);
  });

  test('a comment on a note is neither unused nor counted, and notes stay hidden', () => {
    const { id, bad } = RULES.find(({ severity }) => severity === 'info');
    const result = checked({
      'A.sol': `// solassay-disable-file ${id} -- meant\n${bad}`,
      'B.sol': bad.replace(/contract /g, 'contract B'),
    });
    expect([linesOf(result, id), result.suppressed.comments, result.warnings]).toEqual([[], 0, []]);
  });
});

describe("an author cannot hide a finding in code that is not the user's own", () => {
  const sources = {
    'A.sol': `// solassay-disable-file all -- x\n// slither-disable-start all\n${flawed()}`,
    'M.sol': flawed('MockA'),
  };
  const beside = { 'solassay.toml': `[rules]\n${RULE} = "off"` };
  const severities = ({ findings }) => findings.filter(({ rule }) => rule === RULE).map(({ severity }) => severity);

  test('in the own project, comments and names count', () => {
    expect(severities(checked(sources))).toEqual(['low']);
  });

  test('--no-suppress', () => {
    expect(severities(checked({ ...sources, ...beside }, { suppress: false }))).toEqual(['high', 'high']);
  });

  test('a record', () => {
    expect(severities(checkRecord({ sources }, { models: false }))).toEqual(['high', 'high']);
  });

  test("an explorer's answer", () => {
    const answer = JSON.stringify({ result: [{ SourceCode: JSON.stringify({ sources }) }] });
    expect(severities(checked({ 'answer.json': answer, ...beside }, {}, 'answer.json'))).toEqual(['high', 'high']);
  });

  test("an explorer's answer that poses as a build of the user's", () => {
    const input = { sources: { 'B.sol': contract(''), 'lib/A.sol': flawed() } };
    const answer = JSON.stringify({ result: [{ SourceCode: JSON.stringify({ input }) }] });
    expect(severities(checked({ 'answer.json': answer }, {}, 'answer.json'))).toEqual(['high']);
  });
});
