import { workerData } from 'node:worker_threads';
import { serve } from './serve.ts';
import { createTargets } from './targets.ts';

serve(createTargets(workerData.folder, workerData.seeds));
