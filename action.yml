name: MCP tool drift
description: Fails when what an MCP server exposes no longer matches mcp-lookout.lock.json.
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
  allow-text-changes:
    description: true passes although descriptions or instructions have changed.
    default: "false"
  url:
    description: NAME=URL, one a line. Checks that server at another URL, such as a preview.
    default: ""
  headers:
    description: "Name: value, one a line. Sent to the servers given in url, or else to those locked with -H."
    default: ""
  only:
    description: Tool names, globs or SERVER:TOOL, separated by commas or lines. Other changes do not count.
    default: ""
  optional:
    description: Server names, separated by commas or lines. Their outage is forgiven, their drift is not.
    default: ""
  calls:
    description: "[SERVER:]TOOL=JSON, one a line. Made besides the calls in a locked mcp-lookout.yaml."
    default: ""
  allow-side-effects:
    description: true lets calls reach tools that do not declare themselves read-only.
    default: "false"
  usage:
    description: Files or folders of recorded calls, one a line. A break that none of them meets passes.
    default: ""
  ca:
    description: A PEM file of certificate authorities to trust as well.
    default: ""
  cert:
    description: A PEM file with a client certificate, for mutual TLS.
    default: ""
  key:
    description: A PEM file with that certificate's private key.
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
    description: 0 passed, 1 drift or a server that is not locked, 2 bad input, 3 a server is down or degraded, 4 a server could not be judged.
    value: ${{ steps.verify.outputs.exit-status }}

runs:
  using: composite
  steps:
    - name: Build mcp-lookout
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        if [ ! -f dist/mcp-lookout.cjs ] && [ ! -f .action/dist/mcp-lookout.cjs ]; then node scripts/build-action.js; fi

    - name: Verify
      id: verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as data, never as part of its text.
      env:
        INPUT_LOCK: ${{ inputs.lock }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOW_TEXT_CHANGES: ${{ inputs.allow-text-changes }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_OPTIONAL: ${{ inputs.optional }}
        INPUT_CALLS: ${{ inputs.calls }}
        INPUT_ALLOW_SIDE_EFFECTS: ${{ inputs.allow-side-effects }}
        INPUT_USAGE: ${{ inputs.usage }}
        INPUT_CA: ${{ inputs.ca }}
        INPUT_CERT: ${{ inputs.cert }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ALLOW_STDIO: ${{ inputs.allow-stdio }}
      run: |
        args=(--format=github "--summary=$GITHUB_STEP_SUMMARY")
        add() {
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1=$line"); fi
          done <<<"${2//$'\r'/}"
        }
        switch() {
          case "$2" in
            true | True | TRUE) args+=("--$1") ;;
            false | False | FALSE | "") ;;
            *) echo "::error::The input $1 must be true or false."; echo "exit-status=2" >>"$GITHUB_OUTPUT"; exit 2 ;;
          esac
        }
        add --lock "$INPUT_LOCK"
        add --fail-on "$INPUT_FAIL_ON"
        add --url "$INPUT_URL"
        add --header "$INPUT_HEADERS"
        add --only "$INPUT_ONLY"
        add --optional "$INPUT_OPTIONAL"
        add --call "$INPUT_CALLS"
        add --usage "$INPUT_USAGE"
        add --ca "$INPUT_CA"
        add --cert "$INPUT_CERT"
        add --key "$INPUT_KEY"
        add --timeout "$INPUT_TIMEOUT"
        switch allow-text-changes "$INPUT_ALLOW_TEXT_CHANGES"
        switch allow-side-effects "$INPUT_ALLOW_SIDE_EFFECTS"
        switch allow-stdio "$INPUT_ALLOW_STDIO"

        cli="$GITHUB_ACTION_PATH/dist/mcp-lookout.cjs"
        if [ ! -f "$cli" ]; then cli="$GITHUB_ACTION_PATH/.action/dist/mcp-lookout.cjs"; fi
        status=0
        node "$cli" verify "${args[@]}" || status=$?
        echo "exit-status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"
