name: lintrules
description: Follow a whole Ansible run, without running it, and name why it will fail.
inputs:
  args:
    description: Paths and options for `lintrules check`, quoted as in a shell.
    default: ""
  format:
    description: One of text, concise, json, sarif, github, gitlab and junit.
    default: github
  output-file:
    description: Where to write the report. The log then shows text.
    default: ""
  only-new:
    description: If true, a pull request fails only on findings that its base does not have.
    default: "false"
  working-directory:
    description: The folder to check from.
    default: .
  python-version:
    description: The Python that runs lintrules, 3.10 or later.
    default: "3.13"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    # -I keeps Python from importing anything from the checkout, which may be a stranger's.
    - name: Install lintrules
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lintrules"
        "$RUNNER_TEMP/lintrules/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: base
      name: Find the base of the pull request
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ONLY_NEW: ${{ inputs.only-new }}
        BASE: ${{ github.event.pull_request.base.sha }}
        PROPOSED: ${{ github.event.pull_request.head.sha }}
      run: |
        case "$ONLY_NEW" in
          true) [ -n "$BASE" ] || exit 0 ;;
          false) exit 0 ;;
          *) echo "::error::only-new takes true or false"; exit 2 ;;
        esac
        # The usual checkout is a merge, into a base that may be newer than the event's.
        read -r first second _ <<< "$(git cat-file commit HEAD | sed -n '/^$/q;s/^parent //p' | xargs)"
        [ "$second" != "$PROPOSED" ] || BASE=$first
        git cat-file -e "$BASE" 2> /dev/null ||
          git fetch --quiet --no-tags --no-recurse-submodules --depth=1 origin "$BASE" ||
          echo "::warning::The base of the pull request could not be fetched."
        echo "commit=$BASE" >> "$GITHUB_OUTPUT"
    # Inputs arrive as variables, and xargs splits them, so that no shell ever evaluates one.
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        SINCE: ${{ steps.base.outputs.commit }}
      run: |
        words=$(xargs printf '%s\n' <<< "$ARGS")
        args=(--format "$FORMAT" ${OUTPUT_FILE:+--output-file "$OUTPUT_FILE"} ${SINCE:+"--since=$SINCE"})
        while IFS= read -r word; do
          [ -z "$word" ] || args+=("$word")
        done <<< "$words"
        "$RUNNER_TEMP/lintrules/bin/lintrules" check "${args[@]}"
