name: forgot
description: Names the files that may be missing from a pull request or a push, as annotations and as SARIF.
branding:
  icon: git-pull-request
  color: yellow

inputs:
  base:
    description: The branch or commit to measure from. By default, the one that the event implies.
    default: ""
  warn-only:
    description: With "true", a finding never fails the step.
    default: "false"
  fail-under:
    description: The confidence that fails the step. By default, the model's own.
    default: ""
  model:
    description: ranked or classic. By default, that of the command.
    default: ""
  sarif-file:
    description: A file to write the SARIF log to, besides the annotations.
    default: ""
  path:
    description: The folder of the checkout.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    # -I keeps the checked-out code, which may hold a venv.py or a pip.py, off Python's path.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/foreknow"
        "$RUNNER_TEMP/foreknow/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    # A branch's name is chosen by whoever opens the pull request, so values reach the script as variables only.
    - id: check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        WARN_ONLY: ${{ inputs.warn-only }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        MODEL: ${{ inputs.model }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        CHECKOUT: ${{ inputs.path }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        FORGE_DEADLINE_MS: "0"
        SKIP: ""
      run: |
        if [[ -z $BASE ]]; then
          if [[ -n ${GITHUB_BASE_REF:-} ]]; then
            BASE=refs/remotes/origin/$GITHUB_BASE_REF
          elif [[ -n $QUEUE_BASE ]]; then
            BASE=$QUEUE_BASE
          elif [[ -n $BEFORE ]] && git -C "$CHECKOUT" cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
            BASE=$BEFORE
          else # a new branch, a forced push, or an event without commits
            BASE=refs/remotes/origin/$DEFAULT_BRANCH
          fi
        fi

        check=("$RUNNER_TEMP/foreknow/bin/forgot" check "--repo=$CHECKOUT" "--base=$BASE")
        check+=(${MODEL:+"--model=$MODEL"} ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"})
        case $WARN_ONLY in
          true) check+=(--warn-only) ;;
          false) ;;
          *) echo "::error title=forgot::warn-only must be true or false"; exit 2 ;;
        esac
        # The command fails open, which would let a job without a checkout pass.
        if ! git -C "$CHECKOUT" rev-parse --git-dir >/dev/null; then
          echo "::error title=forgot::path is not a git repository: run actions/checkout first"
          exit 2
        fi

        if [[ -n $SARIF_FILE ]]; then
          if [[ -s $SARIF_FILE && $(head -c 400 -- "$SARIF_FILE") != '{'*'"driver"'*'"name": "forgot"'* ]]; then
            echo "::error title=forgot::sarif-file would replace a file which is no log of forgot's: name another"
            exit 2
          fi
          log=$("${check[@]}" --format=sarif) || [[ $? == 1 ]] || exit 2
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          printf '%s\n' "$log" >"$SARIF_FILE"
        fi
        "${check[@]}" --format=github
