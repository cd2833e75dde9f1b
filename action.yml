name: sqlsieve
description: Finds SQL injection in Python and Rust source, and reports it to code scanning
branding:
  icon: filter
  color: red

inputs:
  paths:
    description: Files and folders to report on, one on each line.
    default: "."
  fail-on:
    description: >-
      The least level that fails the job: error, warning, note or never. If empty, the project's
      configuration decides, and then the default is warning.
    default: ""
  audit:
    description: Whether to report notes too.
    default: "false"
  baseline:
    description: A baseline whose findings are left out. If empty, the configuration decides.
    default: ""
  changed-only:
    description: Whether to report only findings that pass through a file that the event changed.
    default: "false"
  upload:
    description: >-
      Whether to upload to code scanning: true, false or auto. With auto, a scan of changed files
      only is not uploaded, because that would close the alerts in all other files.
    default: auto
  category:
    description: The category of the upload, which tells several scans of one commit apart.
    default: sqlsieve

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.scan.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.scan.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.scan.outputs.notes }}
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    # This comes first because a later step can see a nested action's ref in place of ours.
    - name: Choose a release or a build
      id: plan
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/binary.sh" plan

    - name: Restore an earlier build
      id: restore
      if: steps.plan.outputs.url == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.folder }}
        key: ${{ steps.plan.outputs.key }}

    - name: Get sqlsieve
      shell: bash
      env:
        URL: ${{ steps.plan.outputs.url }}
        FOLDER: ${{ steps.plan.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/action/binary.sh" install

    # Saved now, not after the job: a job that fails on findings would save nothing.
    - name: Save the build
      if: steps.plan.outputs.url == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.folder }}
        key: ${{ steps.plan.outputs.key }}

    - name: Scan
      id: scan
      shell: bash
      env:
        FOLDER: ${{ steps.plan.outputs.folder }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CHANGED_ONLY: ${{ inputs.changed-only }}
        INPUT_UPLOAD: ${{ inputs.upload }}
      run: bash "$GITHUB_ACTION_PATH/action/scan.sh"

    - name: Upload to code scanning
      id: upload
      if: steps.scan.outputs.upload == 'true'
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Conclude
      shell: bash
      env:
        STATUS: ${{ steps.scan.outputs.status }}
        ANNOTATIONS: ${{ steps.scan.outputs.annotations }}
        UPLOAD: ${{ steps.upload.outcome }}
      run: bash "$GITHUB_ACTION_PATH/action/conclude.sh"
