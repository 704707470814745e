#!/usr/bin/env bash
# Usage: link_test.sh LTEMIMO. The exit statuses and files of `link`, `curves` and `run --audit`, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh

small=(--subframes 16 --set signal.bandwidth_mhz=1.4)
expect 0 "link.html are in" link scenarios/link/eva-2x2.toml "${small[@]}" --out "$work/sweep"
[[ $(wc -l <"$work/sweep/link.csv") == 11 ]] || fail "the sweep has not 10 points"
holds "$work/sweep/link.html" "First-transmission BLER"

# A row that misses is still a success.
cat >"$work/rows.csv" <<ROWS
id,link,layers,n_tx,n_rx,channel,doppler_hz,correlation,bandwidth_mhz,n_prb,qm,tbs,max_transmissions,rv_sequence,throughput_pct,snr_db
hopeless,ul,1,1,2,ETU,300,low,1.4,1,4,408,4,0 2 3 1,70,-20
ROWS
expect 0 "MISSES 70%" link "$work/rows.csv" --subframes 20 --out "$work/rows"
holds "$work/rows/link.csv" "id,snr_db,throughput_pct,"
holds "$work/rows/link.csv" "hopeless,-20,0,"
cp "$work/rows.csv" "$work/rows/link.csv"
expect 2 "would replace the input" link "$work/rows/link.csv" --out "$work/rows"
expect 2 "cannot apply to the table" link "$work/rows.csv" --set signal.mcs=1
expect 2 "--subframes" link "$work/rows.csv" --subframes 0
expect 2 "blocks for each curve" curves --out "$work/curves.csv" --blocks 1
CUDA_VISIBLE_DEVICES='' expect 77 "error:" link "$work/rows.csv" --backend cuda --out "$work/none"

run=(run scenarios/minimal.toml --duration-ms 20 --out "$work/run")
expect 0 "Audit of the uplink" "${run[@]}" --audit 0.2
holds "$work/run/audit.csv" "downlink,1,all,all,"
holds "$work/run/summary.json" '"decoded_bler"'
cp "$work/run/users.csv" "$work/audited.csv"
expect 0 "report.html are in" "${run[@]}"
cmp "$work/run/users.csv" "$work/audited.csv"
[[ ! -e $work/run/audit.csv ]] || fail "an earlier audit was left among new results"
expect 2 "fraction is 2" "${run[@]}" --audit 2
