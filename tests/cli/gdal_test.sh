#!/usr/bin/env bash
# Usage: gdal_test.sh LTEMIMO. GDAL, with which QGIS opens rasters, reads ours and writes some for us.
# shellcheck source=tests/cli/expect.sh
. tests/cli/expect.sh
needs gdallocationinfo

value_at() { gdallocationinfo -valonly -wgs84 "$@"; } # FILE LONGITUDE LATITUDE
city=(scenarios/city.toml --set "layout.sites_file=$work/sites.csv" --set layout.sectors=1 --set channel.shadowing=false
  --set channel.line_of_sight=never --set channel.fading=identity --set cells.tilt_deg=6)

printf 'lat,lon\n37.78,-122.41\n37.78,-122.40\n37.79,-122.40\n' >"$work/sites.csv"
expect 0 "pixels" coverage "${city[@]}" --out "$work/degrees" --pixels 100
servers=$(for place in "-122.4055 37.78" "-122.4045 37.78" "-122.40 37.7846" "-122.40 37.7854"; do
  # shellcheck disable=SC2086
  value_at "$work/degrees/best_server.tif" $place
done | tr -d '\n')
[[ $servers == 0112 ]] || fail "the servers on either side of two borders are $servers"

# Pixels of 0.01 degrees, of which only the one round the third site has people.
printf 'ncols 2\nnrows 2\nxllcorner -122.415\nyllcorner 37.775\ncellsize 0.01\nNODATA_value -99\n-99 7\n0 0\n' >"$work/people.asc"
for options in "-ot Int16 -co TILED=YES -co SPARSE_OK=TRUE -co COMPRESS=DEFLATE" "-ot Float64 -co COMPRESS=LZW -mo AREA_OR_POINT=Point"; do
  # shellcheck disable=SC2086
  gdal_translate -q -a_srs EPSG:4326 $options "$work/people.asc" "$work/people.tif"
  expect 0 "1 squares of 881 by 1110 m" run "${city[@]}" --set "users.density_file=$work/people.tif" --out "$work/run" --duration-ms 0
  awk -F, 'NR > 1 && ($4 < -441 || $4 > 441 || $5 < 554) { exit 1 }' "$work/run/users.csv" || fail "users lie elsewhere"
done

gdal_translate -q --config GDAL_TIFF_INTERNAL_MASK YES -a_nodata none -mask 1 "$work/people.asc" "$work/masked.tif"
expect 2 "with a mask" check "${city[@]}" --set "users.density_file=$work/masked.tif"

# Lambert-93 has its origin, 3 E and 46.5 N, at these metres.
printf 'x,y\n699000,6600000\n700000,6600000\n700500,6600000\n' >"$work/sites.csv"
expect 0 "pixels" coverage "${city[@]}" --set layout.epsg=2154 --out "$work/metres" --pixels 100
[[ $(value_at "$work/metres/best_server.tif" 3 46.5) == 1 ]] || fail "the grid is not where its projection says"
[[ $(value_at "$work/metres/rsrp_dbm.tif" 3 46.5) == -[0-9][0-9].* ]] || fail "the RSRP is no number of dBm"
