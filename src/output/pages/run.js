// The report of one run.

const sides = [['Downlink', data.downlink], ['Uplink', data.uplink]]
                  .map(([name, side], i) => side && {name, colour: colours[i], ...side})
                  .filter(Boolean);
const seriesOf = values => sides.map(side => ({name: side.name, colour: side.colour, values: values(side)}));

function showSummary() {
  const line = (title, value) => [title, ...sides.map(value)];
  const percent = share => share === null ? null : 100 * share;
  // Idle users would count as slow ones, so with packets the users' mean rates say little.
  const packets = sides.some(side => side.packets > 0);
  const ofBuffers = value => side => side.packets > 0 ? null : value(side);
  const cells = [
    line('Mean cell throughput, Mbit/s', side => side.cell_mbps),
    line('Cell spectral efficiency, bit/s/Hz', side => side.cell_bps_hz),
  ];
  const lines = [
    ...(packets ?
            [
              line('Mean perceived throughput, Mbit/s', side => side.mean_perceived_mbps),
              line('5th-percentile perceived throughput, Mbit/s', side => side.perceived_mbps[5]),
              line('Median packet delay, ms', side => side.p50_delay_ms),
              line('95th-percentile packet delay, ms', side => side.p95_delay_ms),
              line('Users in outage, %', side => percent(side.outage)),
            ] :
            cells),
    ...(sides.some(side => side.packets === 0) ?
            [
              line('Median user, Mbit/s', ofBuffers(side => side.user_mbps[50])),
              line('5th-percentile user, Mbit/s', ofBuffers(side => side.user_mbps[5])),
            ] :
            []),
    line('Users out of coverage, %', side => percent(side.out_of_coverage)),
  ];
  const more = [
    ...(packets ? cells : []),
    line('First transmissions that failed, %', side => percent(side.bler)),
    line('Mean rank', side => side.mean_rank),
    line('PRBs in use, %', side => percent(side.prb_use)),
  ];
  const titles = ['', ...sides.map(side => side.name)];
  const [handovers, pingPongs, failed, lost] = data.handovers ?? [];
  section(
      'summary', 'Summary', el('div', {class: 'row wide'}, table(titles, lines), table(titles, more)),
      data.handovers ? el('p', {},
                          `Handovers: ${handovers}, of which ping-pongs: ${pingPongs}. Failed handovers: ${
                              failed}. Radio link failures: ${lost}.`) :
                       null);
}

function showMap() {
  const users =
      data.users.map(([number, x, y, cell, geometry_db, coupling_loss_db, dl_mbps, ul_mbps, indoor, covered]) => ({
                       x,
                       y,
                       cell,
                       geometry_db,
                       coupling_loss_db,
                       dl_mbps,
                       ul_mbps,
                       covered,
                       describe: () => `User ${number}, ${indoor ? 'indoors' : 'outdoors'}, on ${
                           data.cells[cell].name}: loss ${coupling_loss_db} dB, SINR ${geometry_db} dB, ${
                           dl_mbps} Mbit/s down and ${ul_mbps} up.${covered ? '' : ' It is out of coverage.'}`,
                     }));
  const cells = data.cells.map((cell, number) => {
    const [cell_users, cell_dl_mbps, cell_ul_mbps, dl_prb_use, ul_prb_use] = cell.means;
    return {
      ...cell,
      cell: number,
      cell_users,
      cell_dl_mbps,
      cell_ul_mbps,
      dl_prb_use,
      ul_prb_use,
      describe: () =>
          `Cell ${number}, ${cell.name}: ${cell_users} users, ${cell_dl_mbps} Mbit/s down and ${cell_ul_mbps} up.`
    };
  });
  const metrics = [
    data.downlink && ['dl_mbps', 'Users: downlink, Mbit/s'],
    data.uplink && ['ul_mbps', 'Users: uplink, Mbit/s'],
    ['geometry_db', 'Users: SINR at full load, dB'],
    ['coupling_loss_db', 'Users: coupling loss, dB'],
    ['cell', 'Serving cell'],
    ['cell_users', 'Cells: users'],
    data.downlink && ['cell_dl_mbps', 'Cells: downlink, Mbit/s'],
    data.uplink && ['cell_ul_mbps', 'Cells: uplink, Mbit/s'],
    data.downlink && ['dl_prb_use', 'Cells: downlink PRBs in use'],
    data.uplink && ['ul_prb_use', 'Cells: uplink PRBs in use'],
  ].filter(Boolean).map(([name, label]) => ({name, label}));

  const all = [...users, ...cells];
  const bound = (key, pick) => all.reduce((most, spot) => pick(most, spot[key]), all[0][key]);
  const map = new NetworkMap(
      [bound('x', Math.min) - 20, bound('y', Math.min) - 20, bound('x', Math.max) + 20, bound('y', Math.max) + 20],
      cells);
  const radius = users.length > 5000 ? 1.6 : users.length > 1000 ? 2.6 : 3.6;
  const dots = users.map(
      user => described(
          L.circleMarker(
              [user.y, user.x], {radius, fillOpacity: 1, stroke: !user.covered, color: '#e0202a', weight: 1.5}),
          user));
  const key = el('span', {id: 'map-key'});
  const choose = index => {
    const name = metrics[index].name;
    const values = all.filter(spot => name in spot).map(spot => spot[name]).sort((a, b) => a - b);
    const [low, high] = [0.02, 0.98].map(share => values[Math.round(share * (values.length - 1))]);
    const colour = (spot, otherwise) => !(name in spot) ? otherwise :
        name === 'cell'                                 ? `hsl(${spot.cell * 137.5} 65% 52%)` :
                                                          rampColour((spot[name] - low) / (high - low || 1));
    dots.forEach((dot, i) => dot.setStyle({fillColor: colour(users[i], '#c5cbd4')}));
    map.sectors.forEach((sector, i) => sector.setStyle({fillColor: colour(cells[i], '#fff')}));
    key.replaceChildren(name === 'cell' ? '' : rampKey([low, high]));
  };
  section(
      'map', 'Map', el('div', {class: 'controls'}, chooser('Colour by', metrics, choose), key, map.fitButton),
      map.element, map.hint,
      note(
          'Dots are the users of the first drop, with a red ring if out of coverage. Wedges are sectors. North is up.'));
  map.open(dots);
}

function showRadio() {
  section(
      'distributions', 'SINR and throughput',
      row(cdfChart('Downlink SINR at full load (geometry)', 'dB', [{colour: colours[0], values: data.geometry_db}]),
          cdfChart('User throughput', 'Mbit/s', seriesOf(side => side.user_mbps)),
          cdfChart('Perceived throughput', 'Mbit/s', seriesOf(side => side.perceived_mbps))));
  if (sides.length === 0) return;
  const blocks = side => side.mcs.reduce((sum, [count]) => sum + count, 0);
  section(
      'adaptation', 'Rank, MCS and block errors',
      row(barChart('Rank, % of PRBs', 'Layers', 1, seriesOf(side => side.rank_fractions.map(share => 100 * share))),
          barChart(
              'MCS, % of first transmissions', 'MCS', 0,
              seriesOf(side => side.mcs.map(([count]) => 100 * count / blocks(side)))),
          barChart(
              'First transmissions that failed, %', 'MCS, where it had 20 or more', 0,
              seriesOf(side => side.mcs.map(([count, failed]) => count < 20 ? 0 : 100 * failed / count)))));
}

function showCells() {
  const offered = data.cells.some(cell => cell.loads.some(load => load !== null));
  const rows = data.cells.map(
      ({name, means: [users, down, up, downUse, upUse], loads}, number) =>
          [name, number, users, down, up, 100 * downUse, 100 * upUse,
           ...(offered ? loads.map(load => load && 100 * load) : [])]);
  section(
      'cells', 'Load per cell',
      note(
          'Means over the drops. A heading sorts by its column' +
          (rows.length > 1000 ? ', and the first thousand are shown.' : '.')),
      table(
          [
            'Cell', 'Number', 'Users', 'Down, Mbit/s', 'Up, Mbit/s', 'PRBs down, %', 'PRBs up, %',
            ...(offered ? ['Load down, %', 'Load up, %'] : [])
          ],
          rows, true));
}

function timeline(jobs) {
  const streams = [...new Set(jobs.map(job => job.stream))].sort((a, b) => a.localeCompare(b, 'en', {numeric: true}));
  const start = Math.min(...jobs.map(job => job.from));
  const bars = {
    data: jobs.map(job => ({...job, x: [(job.from - start) / 1000, (job.to - start) / 1000], y: job.stream})),
    backgroundColor: jobs.map(job => colours[job.pool]),
    borderColor: '#fff',
    borderWidth: 0.5,
    borderSkipped: false,
    grouped: false
  };
  return chart(`The last ${jobs.length} jobs, each from enqueue to callback`, 60 + 22 * streams.length, {
    type: 'bar',
    indexAxis: 'y',
    data: {labels: streams, datasets: [bars]},
    scales: {x: axis('ms'), y: {grid: {display: false}, ticks: {autoSkip: false}}},
    describe: ({raw}) => `TTI ${raw.tti}: ${figure(raw.to - raw.from)} µs`
  });
}

function showTiming({us_per_tti, setup_s, latencies, jobs}) {
  section(
      'timing', 'Streams', el('p', {}, `A TTI took ${figure(us_per_tti)} µs, after ${figure(setup_s)} s of set-up.`),
      jobs.length > 0 ? timeline(jobs) : note('No timeline was kept.'),
      latencies.length > 0 ?
          table(['Latency, µs', 'Jobs', 'Median', '90%', '99%', 'Most', 'Jobs in flight'], latencies) :
          null);
}

introduce();
if (sides.length > 0) showSummary();
if (data.cells.length > 0) showMap();
showRadio();
showCells();
if (sides.length > 0) showTiming(data.timing);
showScenario('Scenario');
