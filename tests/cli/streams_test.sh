#!/usr/bin/env bash
# Usage: streams_test.sh LTEMIMO. The exit statuses and files of `ltemimo streams`, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh
cp -r tests/driver_check/recordings/* "$work"
cd "$work"

expect 0 "Verdict: pass" streams compare healthy-1.json healthy-2.json --junit junit.xml
grep -qx "Verdict: pass" "$work/said" || fail "the verdict is not a line of its own, which scripts/fault-trials needs"
holds junit.xml 'failures="0"'
[[ ! -e results ]] || fail "a pass wrote a vendor's case"
expect 1 "copies are unaffected" streams compare healthy-1.json interleave.json --junit junit.xml
holds junit.xml '<failure message="Interleaved launches'
holds results/stream-case/reproducer.cu 'figure = "interleaving"'
holds results/stream-case/vendor-report.md "nvcc -O2"
expect 1 "was not written" streams compare healthy-1.json stalls.json --case junit.xml/case
expect 0 "Verdict: pass" streams compare healthy-1.json launches.json --threshold-pct 100000
expect 3 "Verdict: inconclusive" streams compare hang.json healthy-1.json
sed 's/NVIDIA H100/NVIDIA H200/' healthy-2.json >other.json
expect 3 "Verdict: not comparable" streams compare healthy-1.json other.json --junit junit.xml
holds junit.xml "<skipped"

expect 0 "pools 2 recordings" streams compare --baseline healthy-1.json --baseline healthy-3.json healthy-2.json
expect 2 "Recording 2 cannot be pooled" streams check --baseline healthy-1.json --baseline other.json
expect 2 "Give a baseline and a recording" streams compare healthy-1.json
expect 0 "stalls.json: Worse." streams compare healthy-1.json stalls.json healthy-2.json
holds results/stream-series/series.html '"remark":"Better.'
expect 1 "stalls.json against healthy-1.json" streams compare healthy-1.json stalls.json --out pair

expect 1 "The driver is slower: cudaEventRecord" streams compare program/{healthy-1,stalled-call}.json
holds results/stream-case/vendor-report.md "program = forking_program"
[[ ! -e results/stream-case/reproducer.cu ]] || fail "an earlier case's reproducer was left beside a program's report"
expect 0 "longer-kernels.json: Worse. Kernels" streams compare program/{healthy-1,longer-kernels,healthy-2}.json
expect 2 "Give its command after --" streams check --baseline program/healthy-1.json
expect 2 "own probes" streams check --baseline healthy-1.json -- true
expect 2 "no program after" streams record --out new.json --
expect 2 "runs is 2" streams record --out new.json --processes 2 -- true --help

head -c 3000 healthy-1.json >cut.json
expect 2 "cut.json" streams compare cut.json healthy-1.json
expect 2 "cut.json" streams check --baseline cut.json
expect 2 "absent.json" streams check --baseline absent.json
expect 2 "the path is empty" streams check --baseline ""
expect 2 "would replace the input" streams check --baseline healthy-1.json --out ./healthy-1.json
expect 2 "would replace the input" streams compare healthy-1.json healthy-2.json --junit healthy-2.json
expect 2 "the same file" streams check --out new.json --junit ./new.json
expect 2 "processes is 1" streams record --out new.json --processes 1

export CUDA_VISIBLE_DEVICES=
cp healthy-1.json kept.json
expect 77 "error:" streams record --out kept.json
cmp healthy-1.json kept.json
expect 77 "error:" streams check --baseline healthy-1.json --junit junit.xml
holds junit.xml 'skipped="1"'
expect 77 "error:" streams check --baseline program/healthy-1.json -- true
