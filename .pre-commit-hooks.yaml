# The whole project is checked, since an edit to one file can open a flaw in an heir.
- id: solassay
  name: solassay
  description: Find what can be exploited and what wastes gas in Solidity
  entry: solassay check --no-models
  language: node
  files: (\.sol|(^|/)solassay\.(toml|json))$
  pass_filenames: false
