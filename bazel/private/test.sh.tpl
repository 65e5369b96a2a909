#!/usr/bin/env bash
# Runs `ukembed verify` from the runfiles. Words between double braces are filled in, already quoted.
set -euo pipefail
export {{environment}}
ukembed={{ukembed}} folder={{folder}} selection={{selection}}
paths=({{paths}})
arguments=({{arguments}})
report=${XML_OUTPUT_FILE:-/dev/null}

if [ -n "$selection" ]; then
  # Alone, a file cannot tell whether the whole catalog would select it. Tests under test/ can, and
  # `list` never prints them. If it fails, `verify` will say why.
  embeddable=$("$ukembed" list --targets=all "${paths[@]/#/--file=}" -- "$folder" 2>/dev/null) || true
  selected=()
  for path in "${paths[@]}"; do
    if grep -Fxq -e "$path" <<<"$embeddable" && ! grep -Fxq -e "$path" "$selection"; then
      echo "Skipped: the target list does not select $path"
    else
      selected+=("$path")
    fi
  done
  if [ ${#selected[@]} -eq 0 ]; then
    cat >"$report" <<'XML'
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ukembed.lit" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="ukembed.lit" name="(not selected)"><skipped message="the target list does not select it"/></testcase>
  </testsuite>
</testsuites>
XML
    exit 0
  fi
  paths=("${selected[@]}")
fi

status=0
"$ukembed" verify --format=junit "${arguments[@]}" "${paths[@]/#/--file=}" -- "$folder" >"$report" || status=$?
# A wrong call or environment gives no report. Bazel writes one if it finds none.
if [ -f "$report" ] && [ ! -s "$report" ]; then rm "$report"; fi
exit $status
