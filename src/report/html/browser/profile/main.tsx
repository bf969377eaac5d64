import type { ProfileData } from '../../data.ts';
import { start, type Tab } from '../app.tsx';
import { Problems, Unreached } from '../parts.tsx';
import { GrowthCurves, growingInputs } from './growth.tsx';
import { HeatMap } from './heat-map.tsx';
import { Summary } from './summary.tsx';

start(({ result }: ProfileData) => {
  const { contracts, problems } = result;
  const tabs: (Tab | false)[] = [
    { id: 'summary', title: 'Summary', view: () => <Summary result={result} /> },
    contracts.length > 0 && {
      id: 'lines',
      title: 'Gas by line',
      view: ([contract = 0, subject = 0]) => <HeatMap {...{ contracts, contract, subject }} />,
    },
    contracts.length > 0 && {
      id: 'growth',
      title: 'Growth',
      count: growingInputs(contracts).length,
      view: () => <GrowthCurves contracts={contracts} />,
    },
    {
      id: 'coverage',
      title: 'Coverage',
      view: () => (
        <>
          <Problems problems={problems} />
          <Unreached contracts={contracts} />
        </>
      ),
    },
  ];
  return { title: 'Gas profile', result, tabs: tabs.filter((tab) => tab !== false) };
});
