name: Precfix
description: Suggests the fixes from your Java history on the lines that a pull request adds.
branding:
  icon: rotate-ccw
  color: blue

inputs:
  base:
    description: The revision to compare with. Without one, the base of the pull request or merge group, or else the commit before.
    default: ""
  templates:
    description: A mined or taught template file, or a folder of them. Without one, it learns from the base's history.
    default: ""
  defaults:
    description: The organization's precfix.yml, or a checkout of its .github repository.
    default: ""
  fail:
    description: Whether a suggestion fails the step.
    default: "false"

outputs:
  sarif:
    description: The path of a SARIF log, for code scanning.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/install"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: built
      if: steps.release.outputs.build != ''
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/precfix
        key: precfix-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.build }}
    - if: steps.release.outputs.build != '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: rustup run --install 1.95 cargo install --locked --path "$GITHUB_ACTION_PATH/app" --root "$RUNNER_TEMP/precfix"
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/precfix-cache
        key: precfix-history-${{ github.sha }}
        restore-keys: precfix-history-
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/check"'
      env:
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || 'HEAD~' }}
        PULL_BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        TEMPLATES: ${{ inputs.templates }}
        DEFAULTS: ${{ inputs.defaults }}
        FAIL: ${{ inputs.fail }}
