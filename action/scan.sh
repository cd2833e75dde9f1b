#!/usr/bin/env bash
# Scans once and writes every report. Findings do not fail this step: the upload comes first.
set -euo pipefail

# Checks that an input is one of some words.
expect() {
  local name=$1 value=$2 word
  shift 2
  for word; do [[ $value != "$word" ]] || return 0; done
  echo "::error title=sqlsieve::The input $name must be one of: $*."
  exit 2
}
expect audit "$INPUT_AUDIT" true false
expect changed-only "$INPUT_CHANGED_ONLY" true false
expect upload "$INPUT_UPLOAD" auto true false

# From here on, the log holds scanned text, which the runner must not obey.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT

reports=$(mktemp -d "$RUNNER_TEMP/sqlsieve.XXXXXX")
arguments=(
  "--also=sarif=$reports/results.sarif"
  "--also=github=$reports/annotations"
  "--also=markdown=$reports/summary.md"
)
upload=true
[[ $INPUT_UPLOAD != false ]] || upload=false
[[ $INPUT_AUDIT == false ]] || arguments+=(--audit)
[[ -z $INPUT_FAIL_ON ]] || arguments+=("--fail-on=$INPUT_FAIL_ON")
[[ -z $INPUT_BASELINE ]] || arguments+=("--baseline=$INPUT_BASELINE")

if [[ $INPUT_CHANGED_ONLY == true ]]; then
  # A scheduled run has no base, and the first push of a branch has one of zeros.
  if [[ $BASE =~ ^[0-9a-f]+$ && ! $BASE =~ ^0+$ ]]; then
    # The usual checkout holds one commit. If the fetch fails too, the scan says what is missing.
    git cat-file -e "$BASE" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE" 2>&1 || true
    arguments+=("--changed-since=$BASE")
    [[ $INPUT_UPLOAD == true ]] || upload=false
  else
    echo "This event has no earlier commit to compare with, so every file is reported on."
  fi
fi

arguments+=(--)
while IFS= read -r path; do
  path=${path%$'\r'}
  [[ -z $path ]] || arguments+=("$path")
done <<<"$INPUT_PATHS"

# The runner reads the two streams apart, so both go where the guard above is.
status=0
"$FOLDER/bin/sqlsieve" scan "${arguments[@]}" 2>&1 || status=$?

# An upload of an incomplete scan would close the alerts in the files that it missed.
((status < 2)) || upload=false
printf '%s\n' "status=$status" "upload=$upload" >>"$GITHUB_OUTPUT"

if [[ -f $reports/summary.md ]]; then
  cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
  count() { grep -c "^::$1 " "$reports/annotations" || true; }
  printf '%s\n' "errors=$(count error)" "warnings=$(count warning)" "notes=$(count notice)" \
    "sarif-file=$reports/results.sarif" "annotations=$reports/annotations" >>"$GITHUB_OUTPUT"
fi
