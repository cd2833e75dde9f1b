#!/usr/bin/env bash
# Annotates the findings unless code scanning has them, then ends as the scan did.
set -euo pipefail

if [[ $UPLOAD == failure ]]; then
  echo "::notice title=sqlsieve::The upload to code scanning failed, so findings are shown as annotations." \
    "Grant security-events: write, or set upload: false."
fi
if [[ $UPLOAD != success && -n $ANNOTATIONS ]]; then
  # GitHub shows no more than this for a job, and the worst come first.
  head -n 50 "$ANNOTATIONS"
fi

case $STATUS in
  0) ;;
  1) echo "sqlsieve found SQL that is not proven safe. See the job's summary." ;;
  *) echo "::error title=sqlsieve::The scan failed or was incomplete. The log of the scan says why." ;;
esac
exit "$STATUS"
