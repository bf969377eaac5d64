name: Solassay
description: Find what can be exploited and what wastes gas in Solidity, and fail on new findings
branding:
  icon: shield
  color: purple

inputs:
  target:
    description: The folder or file to check
    default: .
  fail-on:
    description: high, medium, low, gas, info or none. By default the configuration's, or else medium
    default: ""
  baseline:
    description: A file of accepted findings. By default the configuration's
    default: ""
  args:
    description: More flags for solassay check, parted by white space
    default: ""
  upload-sarif:
    description: Whether to send the findings to code scanning, which needs the security-events write permission
    default: "false"
  category:
    description: Tells this analysis from others in code scanning
    default: solassay

outputs:
  status:
    description: 0 if clean, 1 for a finding at or above the threshold, 2 if not all could be analysed
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.check.outputs.sarif }}
  markdown:
    description: The path of the Markdown report
    value: ${{ steps.check.outputs.markdown }}

runs:
  using: composite
  steps:
    # Inputs arrive as variables, so that the shell never runs their text.
    - name: Check
      id: check
      shell: bash
      env:
        TARGET: ${{ inputs.target }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/solassay-XXXXXX")
        flags=(--sarif "$reports/solassay.sarif" --markdown "$reports/solassay.md")
        flags+=(--link-base "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_SHA")
        if [ -n "$FAIL_ON" ]; then flags+=(--fail-on "$FAIL_ON"); fi
        if [ -n "$BASELINE" ]; then flags+=(--baseline "$BASELINE"); fi
        read -r -d '' -a more <<< "$ARGS" || true

        # The log quotes source, in which the runner must find no workflow command.
        token=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$token"
        status=0
        sh "$GITHUB_ACTION_PATH/scripts/from-checkout.sh" check "${flags[@]}" "${more[@]}" -- "$TARGET" 2>&1 || status=$?
        echo "::$token::"

        echo "status=$status" >> "$GITHUB_OUTPUT"
        if [ -f "$reports/solassay.md" ]; then
          printf '%s\n' "sarif=$reports/solassay.sarif" "markdown=$reports/solassay.md" >> "$GITHUB_OUTPUT"
          # A summary over 1 MiB is dropped whole.
          head -c 1000000 "$reports/solassay.md" >> "$GITHUB_STEP_SUMMARY"
        fi

    # An incomplete run would close the alerts in the code that it missed.
    - name: Upload to code scanning
      if: inputs.upload-sarif == 'true' && steps.check.outputs.status != '2' && steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ inputs.category }}

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
