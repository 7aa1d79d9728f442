name: School gate
description: Compares a pull request's test results with its base's, and asks for a test that failed before.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: The ref to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  config:
    description: A config file to use instead of the base's .school/config.yaml. It must not come from the pull request.
    default: ""
  name:
    description: The name of the check that is posted.
    default: Gate
  token:
    description: A token that may write checks. The code under test never sees it.
    default: ${{ github.token }}

outputs:
  conclusion:
    description: success, failure, or neutral where a person must decide.
    value: ${{ steps.verify.outputs.conclusion }}

runs:
  using: composite
  steps:
    - name: Install the sandbox
      if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap
        # Ubuntu 24.04 forbids the user namespaces that bubblewrap needs.
        sudo sysctl -qe -w kernel.apparmor_restrict_unprivileged_userns=0

    - name: Build school
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npx rolldown -c

    - name: Verify
      id: verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        CHECK_NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.sha }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
      run: |
        code=0
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" verify "$HEAD_SHA" \
          ${BASE:+"--base=$BASE"} ${CONFIG:+"--config=$CONFIG"} "--label=$LABELS" || code=$?
        case $code in
          0) conclusion=success title="Passed" ;;
          1) conclusion=failure title="Failed" ;;
          4) conclusion=neutral title="Needs a person" ;;
          *) conclusion=failure title="Could not run" ;;
        esac
        echo "conclusion=$conclusion" >> "$GITHUB_OUTPUT"
        [ -s "$GITHUB_STEP_SUMMARY" ] || echo "The gate could not start. The job's log says why." > "$GITHUB_STEP_SUMMARY"

        # Left alone, gh would send an enterprise's token to github.com.
        export GH_HOST="${GITHUB_SERVER_URL#*://}" GH_ENTERPRISE_TOKEN="$GH_TOKEN"
        if gh api "repos/$GITHUB_REPOSITORY/check-runs" --silent \
          -f "name=$CHECK_NAME" -f "head_sha=$HEAD_SHA" -f "conclusion=$conclusion" \
          -f "output[title]=$title" -F "output[summary]=@$GITHUB_STEP_SUMMARY"; then
          [ "$conclusion" != failure ]
        else
          # A fork's token cannot post checks. The job is then the only answer, and only a pass may be green.
          echo "::warning::The check could not be posted. It needs the permission checks: write."
          [ "$conclusion" = success ]
        fi
