#!/usr/bin/env bash
# Usage: maps_test.sh LTEMIMO. The commands coverage and explain, and what check lists, from the project's root.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh

printf 'Name;Easting;Northing\n=1+1;650000;6861000\nB;#N/A;6861000\nC;650400;6861000\n' >"$work/sites.csv"
city=(scenarios/city.toml --set "layout.sites_file=$work/sites.csv")
expect 0 "line 3: it has no place" check "${city[@]}"
expect 0 "Set layout.epsg" coverage "${city[@]}" --out "$work/map" --area-m 649900,6860900,650500,6861200 --resolution-m 10
holds "$work/said" "60 by 30 pixels"
holds "$work/map/coverage.csv" ",'=1+1/0,"
for grid in best_server rsrp_dbm sinr_db; do
  [[ $(head -c 4 "$work/map/$grid.png") == $'\x89PNG' && -s $work/map/$grid.tif ]] || fail "$grid is missing"
done
expect 2 "excludes" coverage "${city[@]}" --out "$work/map" --pixels 5 --resolution-m 10
expect 2 "from 1 to 8000" coverage "${city[@]}" --out "$work/map" --pixels 100000
CUDA_VISIBLE_DEVICES='' expect 77 "CUDA" coverage "${city[@]}" --out "$work/map" --backend cuda

expect 0 "Share of the cell's PRBs" explain scenarios/minimal.toml --user 2 --duration-ms 20
expect 2 "The user's number is 999" explain scenarios/minimal.toml --user 999
