// The package's main file adds languages and a plug-in that fetches files, and only that file has types.
declare module 'prismjs/components/prism-core.js' {
  import Prism = require('prismjs');
  export = Prism;
}
