# shellcheck shell=bash
# What the tests of the command share. Their first argument is the command.
set -euo pipefail
ltemimo=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $*" >&2
  cat "$work/said" >&2
  exit 1
}

# expect STATUS WORDS ARGUMENT...
expect() {
  local status=0
  "$ltemimo" "${@:3}" >"$work/said" 2>&1 || status=$?
  ((status == $1)) || fail "ltemimo ${*:3} gave $status, not $1"
  grep -qF -- "$2" "$work/said" || fail "ltemimo ${*:3} did not say: $2"
}

holds() { grep -qF -- "$2" "$1" || fail "$1 lacks $2"; }
