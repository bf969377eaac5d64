#!/usr/bin/env node
// The executable. It is built as CommonJS, which Node starts sooner, and does nothing but load `main.ts` precompiled.
import { runBundle } from './compiled.ts';

runBundle('main', (specifier) => import(specifier));
