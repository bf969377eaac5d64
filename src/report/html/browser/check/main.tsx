import type { CheckData } from '../../data.ts';
import { start, type Tab } from '../app.tsx';
import { GraphTab } from '../graph/tab.tsx';
import { Contracts } from './contracts.tsx';
import { Coverage } from './coverage.tsx';
import { Findings } from './findings.tsx';
import { CheckModel } from './model.ts';
import { Summary } from './summary.tsx';

start((data: CheckData) => {
  const model = new CheckModel(data);
  const { result, findings, contracts, drawn } = model;
  const tabs: (Tab | false)[] = [
    { id: 'summary', title: 'Summary', view: () => <Summary model={model} /> },
    findings.length > 0 && {
      id: 'findings',
      title: 'Findings',
      count: findings.length,
      view: ([at = -1]) => <Findings model={model} chosen={findings[at]} />,
    },
    contracts.length > 0 && {
      id: 'contracts',
      title: 'Contracts',
      count: contracts.length,
      view: ([at = -1]) => <Contracts model={model} chosen={contracts[at]} />,
    },
    drawn.length > 0 && {
      id: 'graph',
      title: 'Graph',
      view: ([at = 0, path]) => <GraphTab model={model} at={drawn[at] ? at : 0} path={path} />,
    },
    { id: 'coverage', title: 'Coverage', view: () => <Coverage result={result} /> },
  ];
  return { title: 'Security and gas report', result, tabs: tabs.filter((tab) => tab !== false) };
});
