#!/usr/bin/env bash
# Usage: calibrate_test.sh LTEMIMO. The exit statuses and files of `ltemimo calibrate`, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh
cd "$work"

# Case 1's law loses 128.1 dB at 1 km.
curve=$(printf -- '-128.1, %.0s' {1..19})
cat >link.toml <<EOF
run = {duration_ms = 20, warmup_ms = 0}
channel = {model = "case1", fading = "identity", shadowing = false}
cells = {ports = 1, antenna = {polarisation = "vertical", gain_dbi = 0, front_to_back_db = 0, elements_per_port = 1}}
cell = [{x_m = 0, y_m = 0}]
user = [{x_m = 1000, y_m = 0}]

[[calibration]]
set = ["users.antennas=1"]
[[calibration.row]]
metric = "dl_cell_bps_hz"
provenance = "recalled"
reference = 2

[[calibration.row]]
metric = "coupling_gain_db"
tolerance = 0.1
reference = [$curve]
EOF

expect 0 "Passes: 1; known misses: 0; other misses: 0; rows not judged: 1." calibrate link.toml
holds said "Recalled references have not been checked"
holds results/calibration/calibration.csv ",dl_cell_bps_hz,"
holds results/calibration/calibration.csv ",2,recalled,,not judged,"
holds results/calibration/calibration.csv "1,link,,coupling_gain_db,95,-128.1,,-128.1,published,,pass,"
holds results/calibration/calibration.html '"reference":[-128.1,'
expect 0 "rows not judged: 0." calibrate link.toml --channel-only --out curves
(($(wc -l <curves/calibration.csv) == 20)) || fail "one curve is not a heading and 19 lines"

expect 1 "MISS" calibrate link.toml --set cells.feeder_loss_db=1 --out lossy
holds lossy/calibration.csv ",-129.1,,-128.1,published,,miss,"
expect 0 "Passes: 1" calibrate link.toml --set cells.feeder_loss_db=1 --set 'calibration[0].row[1].tolerance=2'
mkdir known
{ cat link.toml && echo 'known_miss = "The reference has no feeder."'; } >known/link.toml
expect 0 "known miss " calibrate known --set cells.feeder_loss_db=1 --out lossy
for report in said lossy/calibration.{csv,html}; do holds "$report" "The reference has no feeder."; done
expect 0 "Passes: 1; known misses: 0" calibrate known
{ echo 'format_version = 2' && cat known/link.toml; } >bounded.toml
expect 2 "but no known_error" calibrate bounded.toml
echo 'known_error = [-1.5, -0.5]' >>bounded.toml
expect 0 "known miss " calibrate bounded.toml --set cells.feeder_loss_db=1
expect 1 "MISS" calibrate bounded.toml --set cells.feeder_loss_db=2
expect 1 "MISS" calibrate bounded.toml --set cells.antenna.gain_dbi=1
expect 1 "known misses: 1; other misses: 1" calibrate known link.toml --set cells.feeder_loss_db=1

# Bad input leaves the last report as it was.
cp -r results kept
mkdir empty
sed 's/^tolerance/tolerence/' link.toml >typo.toml
expect 2 "typo.toml:16: calibration[0].row[1].tolerence" calibrate link.toml typo.toml
sed 's/"case1"/"case2"/' link.toml >model.toml
expect 2 "error: model.toml:2: channel.model" calibrate model.toml
expect 2 "absent.toml" calibrate absent.toml
expect 2 "nothing to calibrate" calibrate empty
expect 2 "error: command line: users.cuont" calibrate link.toml --set users.cuont=3
expect 2 "link.toml/report" calibrate link.toml --out link.toml/report
CUDA_VISIBLE_DEVICES='' expect 77 "error:" calibrate link.toml --backend cuda
diff -r results kept

# Without a path it takes the files that came with the program. So few users cannot meet their curves.
expect 1 "tr38901-uma-full" calibrate --channel-only --drops 1 --set users.count=2
