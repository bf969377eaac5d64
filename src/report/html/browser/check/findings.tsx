import { useState } from 'preact/hooks';
import { CONFIDENCES, type Finding, SEVERITIES } from '../../../../core/result.ts';
import { counted, place, placeOfFinding } from '../../../phrases.ts';
import { Browse } from '../browse.tsx';
import { useSurroundings } from '../context.ts';
import { Badge, fileName, matches, Search, Select } from '../parts.tsx';
import { FindingDetail } from './finding.tsx';
import type { CheckModel } from './model.ts';

const FACETS = { Confidence: 'confidence', Class: 'class', Rule: 'rule', File: 'file' } as const;
type Facet = (typeof FACETS)[keyof typeof FACETS];

export function Findings({ model, chosen }: { model: CheckModel; chosen: Finding | undefined }) {
  const { findings } = model;
  const [query, setQuery] = useState('');
  const [severities, setSeverities] = useState<readonly string[]>([]);
  const [picked, setPicked] = useState<Partial<Record<Facet, string>>>({});
  const shown = findings.filter(
    (finding) =>
      (severities.length === 0 || severities.includes(finding.severity)) &&
      Object.values(FACETS).every((facet) => picked[facet] === undefined || picked[facet] === finding[facet]) &&
      matches(query, model.titleOf(finding), finding.rule, finding.message, placeOfFinding(finding)),
  );
  const tally = `${shown.length} of ${counted(findings.length, 'finding')}`;
  const detail = (finding: Finding) => <FindingDetail key={model.addressOf(finding)} {...{ model, finding }} />;
  if (useSurroundings().isPrinting) {
    return (
      <>
        {shown.length < findings.length && <p class="lead">Filtered to {tally}.</p>}
        {shown.map(detail)}
      </>
    );
  }

  const toggle = (severity: string) =>
    setSeverities(
      severities.includes(severity) ? severities.filter((each) => each !== severity) : [...severities, severity],
    );
  return (
    <>
      <div class="toolbar filters">
        <Search label="Search the findings" query={query} onSearch={setQuery} />
        <fieldset class="choices" aria-label="Severity">
          {SEVERITIES.map((severity) => {
            const count = findings.filter((finding) => finding.severity === severity).length;
            return (
              count > 0 && (
                <button type="button" aria-pressed={severities.includes(severity)} onClick={() => toggle(severity)}>
                  <i class="dot" data-tone={severity} /> {severity} <span class="muted">{count}</span>
                </button>
              )
            );
          })}
        </fieldset>
        {Object.entries(FACETS).map(([label, facet]) => {
          const present = new Set(findings.flatMap((finding) => finding[facet] ?? []));
          const values: string[] =
            facet === 'confidence' ? CONFIDENCES.filter((each) => present.has(each)) : [...present].sort();
          return (
            values.length > 1 && (
              <Select
                label={label}
                options={['all', ...values]}
                at={values.indexOf(picked[facet] ?? '') + 1}
                onPick={(at) => setPicked({ ...picked, [facet]: values[at - 1] })}
              />
            )
          );
        })}
        <output class="muted">{tally}</output>
      </div>
      <Browse
        label="Findings"
        items={shown}
        chosen={chosen}
        addressOf={model.addressOf}
        detail={detail}
        entry={(finding) => (
          <>
            <strong>{model.titleOf(finding)}</strong>
            <span>
              <Badge tone={finding.severity}>{finding.severity}</Badge>
              {finding.evidence && <Badge tone="good">confirmed</Badge>}
              <span class="place">
                {finding.pc === undefined
                  ? place({ file: fileName(finding.file), line: finding.line })
                  : placeOfFinding(finding)}
              </span>
            </span>
          </>
        )}
      />
    </>
  );
}
