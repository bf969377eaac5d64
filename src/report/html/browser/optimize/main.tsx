import type { OptimizeData } from '../../data.ts';
import { start, type Tab } from '../app.tsx';
import { Problems, Unreached } from '../parts.tsx';
import { NotMade, Rewrites } from './rewrites.tsx';
import { Summary } from './summary.tsx';

start(({ result, files }: OptimizeData) => {
  const rejected = result.rewrites.filter((rewrite) => !rewrite.accepted);
  const tabs: (Tab | false)[] = [
    { id: 'summary', title: 'Summary', view: () => <Summary result={result} /> },
    files.length > 0 && {
      id: 'rewrites',
      title: 'Rewrites',
      count: result.rewrites.length - rejected.length,
      view: () => <Rewrites files={files} diff={result.diff} />,
    },
    rejected.length > 0 && {
      id: 'not-made',
      title: 'Not made',
      count: rejected.length,
      view: () => <NotMade rewrites={rejected} />,
    },
    {
      id: 'coverage',
      title: 'Coverage',
      view: () => (
        <>
          <Problems problems={result.problems} />
          <Unreached contracts={result.contracts} />
        </>
      ),
    },
  ];
  return { title: 'Gas optimization', result, tabs: tabs.filter((tab) => tab !== false) };
});
