import { serve } from './serve.ts';

// A target with known faults, to show that the fuzzer sees them.
serve({
  parser: {
    make: (_, index) => ['fine', 'a long way to crash in the middle', 'hang', 'fine'][index],
    run(input) {
      if (input.includes('crash')) throw new Error('crashed');
      while (input === 'hang');
      return true;
    },
  },
});
