// The kinds of chart that the pages share, on Chart.js. It paints text, so no name can become markup.

Object.assign(
    Chart.defaults,
    {animation: false, maintainAspectRatio: false, color: '#586273', borderColor: '#e4e8ed', locale: 'en'});
Chart.defaults.font.family = 'system-ui, sans-serif';
Chart.defaults.datasets.scatter.clip = 8;  // So that a dot at an axis's end is whole.
Object.assign(Chart.defaults.plugins.legend, {position: 'bottom', align: 'start'});
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 11, boxHeight: 11});

const axis = (text, more = {}) => ({type: 'linear', title: {display: text !== '', text}, ...more});
const painted = colour => ({borderColor: colour, backgroundColor: colour});

/** `describe(item)` gives the line of a tooltip. It is drawn once the page has given it a size. */
function chart(title, height, {type, data, describe, legend = false, plugins = [], ...options}) {
  const canvas = el('canvas', {role: 'img', 'aria-label': title});
  options.plugins = {
    legend: {display: legend, labels: type === 'bar' ? {} : {boxWidth: 20, boxHeight: 0}},
    tooltip: {callbacks: {label: describe}}
  };
  queueMicrotask(() => new Chart(canvas, {type, data, options, plugins}));
  return el(
      'figure', {}, el('figcaption', {}, title), el('div', {class: 'chart', style: `height: ${height}px`}, canvas));
}

/** Strokes each point's `interval`, which lies along that axis. */
const whiskers = along => ({
  id: 'whiskers',
  afterDatasetsDraw(drawn) {
    const {ctx, scales, chartArea: {left, top, width, height}} = drawn;
    ctx.save();
    ctx.beginPath();
    ctx.rect(left, top, width, height);
    ctx.clip();
    for (const meta of drawn.getSortedVisibleDatasetMetas()) {
      drawn.data.datasets[meta.index].data.forEach(({interval}, i) => {
        if (!interval) return;
        const {x, y, options} = meta.data[i];
        const scale = scales[along];
        ctx.beginPath();
        for (const end of interval) {
          const at = scale.getPixelForValue(Math.max(end, scale.min));
          along === 'x' ? ctx.lineTo(at, y) : ctx.lineTo(x, at);
        }
        Object.assign(ctx, {strokeStyle: options.borderColor, lineWidth: 2}).stroke();
      });
    }
    ctx.restore();
  }
});

/** Each series has a name, a colour and points, and may be dashed or marked. A point may have an interval in y. */
function lineChart(title, x, y, series, height = 250) {
  const datasets = series.map(({name, colour, points, dashed, marked}) => ({
                                label: name ?? '',
                                data: points,
                                ...painted(colour),
                                showLine: true,
                                borderWidth: 2,
                                borderDash: dashed ? [4, 3] : [],
                                pointRadius: marked ? 2 : 0
                              }));
  const named = ({dataset}) => dataset.label === '' ? '' : dataset.label + ': ';
  return chart(title, height, {
    type: 'scatter',
    data: {datasets},
    scales: {x, y},
    legend: series.length > 1,
    plugins: [whiskers('y')],
    interaction: {mode: 'nearest', intersect: false},
    describe: item => `${named(item)}${figure(item.raw.y)} at ${figure(item.raw.x)}`
  });
}

const percentOfUsers = () => axis('% of users below', {min: 0, max: 100});

/** Each series has percentiles 0 to 100 as its values. The last is left out, since one user would set the scale. */
function cdfChart(title, unit, series) {
  series = series.filter(each => each.values.length > 0)
               .map(each => ({...each, points: each.values.slice(0, 100).map((x, y) => ({x, y}))}));
  if (series.length === 0) return null;
  return lineChart(title, axis(unit), percentOfUsers(), series, 250 + 20 * Math.max(series.length - 2, 0));
}

/** Each series has a value for each whole number from `first`. */
function barChart(title, unit, first, series) {
  const count = Math.max(...series.map(each => each.values.length));
  if (count <= 0) return null;
  return chart(title, 250, {
    type: 'bar',
    legend: true,
    data: {
      labels: Array.from({length: count}, (_, i) => String(first + i)),
      datasets: series.map(({name, colour, values}) => ({label: name, data: values, ...painted(colour)}))
    },
    scales: {
      x: axis(unit, {type: 'category', grid: {display: false}, ticks: {maxRotation: 0, maxTicksLimit: 10}}),
      y: axis('')
    },
    describe: item => `${item.dataset.label}: ${figure(item.raw)}`
  });
}

const ending = (text, longest) => text.length > longest ? '…' + text.slice(1 - longest) : text;

/** A line for each row: its name, a dot at its value with its interval, a tick at any `mark`, and its remark. */
function intervalChart(title, x, rows) {
  const side = (position, text) => ({
    type: 'linear',
    position,
    reverse: true,
    min: -0.5,
    max: rows.length - 0.5,
    grid: {display: false},
    afterBuildTicks: scale => scale.ticks = rows.map((_, value) => ({value})),
    ticks: {
      autoSkip: false,
      callback(i) {
        return text(rows[i], this.chart.width);
      }
    },
    // Chart.js would give each side a quarter of the width at most, and cut the text.
    afterFit(scale) {
      scale.ctx.font = Chart.helpers.toFont({}).string;
      scale.width = 14 + Math.max(...scale.ticks.map(({label}) => scale.ctx.measureText(label).width));
    }
  });
  const dots = {
    data: rows.map(({value, interval}, y) => ({x: value, y, interval})),
    ...painted(rows.map(each => each.colour)),
    pointRadius: 4
  };
  const marks = {
    data: rows.flatMap(({mark}, y) => mark === undefined ? [] : [{x: mark, y}]),
    ...painted('#1c2430'),
    pointStyle: 'line',
    rotation: 90,
    pointRadius: 8,
    borderWidth: 2
  };
  return chart(title, 60 + 24 * rows.length, {
    type: 'scatter',
    data: {datasets: [dots, marks]},
    plugins: [whiskers('x')],
    scales: {
      x: {...x, grid: {color: ({tick}) => tick?.value === 0 ? '#1c2430' : Chart.defaults.borderColor}},
      y: side('left', ({name}, widthPx) => ending(name, Math.floor(widthPx / 15))),
      remarks: {...side('right', ({remark}) => remark), axis: 'y'}
    },
    describe: ({raw}) =>
        `${rows[raw.y].name}: ${figure(raw.x)}` + (raw.interval ? ` (${raw.interval.map(figure).join(' to ')})` : '')
  });
}
