# The whole project is checked, since an edit to one file can open a flaw in an heir.
- id: solassay
  name: solassay
  description: Find what can be exploited and what wastes gas in Solidity
  entry: scripts/from-checkout.sh check --no-models
  # `node` would install the clone globally, and npm then leaves out the tools that build it.
  language: script
  files: (\.sol|(^|/)solassay\.(toml|json))$
  pass_filenames: false
