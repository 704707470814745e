#!/usr/bin/env bash
# Usage: scenarios_test.sh LTEMIMO. The shipped scenarios carry data both ways within 200 ms, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh

for name in busy-hour carrier-aggregation drive hetnet stadium tdd; do
  expect 0 "200 TTIs" run scenarios/$name.toml --out "$work/$name" --duration-ms 200
  (($(grep -c '"delivered_bits": [1-9]' "$work/$name/summary.json") == 2)) || fail "$name lacks data one way"
done
