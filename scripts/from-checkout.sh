#!/usr/bin/env sh
# Runs Solassay from a fresh clone, for the GitHub Action and the pre-commit hook. The first run builds it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

# The build writes the types last. It runs in our own folder, so that the checked project's .npmrc has no say.
if [ ! -f "$root/dist/types/index.d.ts" ]; then
  (cd "$root" && npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run --silent build) >&2 || exit 2
fi
exec node "$root/dist/solassay.cjs" "$@"
