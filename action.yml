name: MCP tool drift
description: Fails when the live tools of an MCP server no longer match mcp-lookout.lock.json.
branding:
  icon: eye
  color: blue

inputs:
  lock:
    description: The lock file, relative to working-directory.
    default: mcp-lookout.lock.json
  fail-on:
    description: The lowest severity that fails the step (breaking, risky, compatible or cosmetic).
    default: risky
  url:
    description: NAME=URL, one a line. Checks that server at another URL, such as a preview.
    default: ""
  headers:
    description: "Name: value, one a line. Sent to the servers given in url, or else to those locked with -H."
    default: ""
  only:
    description: Tool names, separated by commas or lines. Changes to other tools do not count.
    default: ""
  optional:
    description: Server names, separated by commas or lines. Their outage is forgiven, their drift is not.
    default: ""
  timeout:
    description: Time for each whole check, such as 30s.
    default: ""
  allow-stdio:
    description: true runs the commands of stdio servers. A pull request can change those commands.
    default: "false"
  working-directory:
    description: Where to run.
    default: .

outputs:
  exit-status:
    description: 0 passed, 1 drift, 2 bad input, 3 a server is down or degraded, 4 a server could not be judged.
    value: ${{ steps.verify.outputs.exit-status }}

runs:
  using: composite
  steps:
    - name: Build mcp-lookout
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [ ! -f dist/mcp-lookout.cjs ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          node scripts/build.js
        fi

    - name: Verify
      id: verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as data, never as part of its text.
      env:
        INPUT_LOCK: ${{ inputs.lock }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_OPTIONAL: ${{ inputs.optional }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ALLOW_STDIO: ${{ inputs.allow-stdio }}
      run: |
        args=(--format=github "--summary=$GITHUB_STEP_SUMMARY")
        add() {
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1=$line"); fi
          done <<<"${2//$'\r'/}"
        }
        add --lock "$INPUT_LOCK"
        add --fail-on "$INPUT_FAIL_ON"
        add --url "$INPUT_URL"
        add --header "$INPUT_HEADERS"
        add --only "$INPUT_ONLY"
        add --optional "$INPUT_OPTIONAL"
        add --timeout "$INPUT_TIMEOUT"
        if [ "$INPUT_ALLOW_STDIO" = true ]; then args+=(--allow-stdio); fi

        status=0
        node "$GITHUB_ACTION_PATH/dist/mcp-lookout.cjs" verify "${args[@]}" || status=$?
        echo "exit-status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
