// The report of a study.

const measured = data.metrics.filter(metric => metric.rows.length > 0);
const withMargin = (mean, write) =>
    mean && write(mean.value) + (mean.margin === null ? '' : ' ± ' + figure(mean.margin));

/** Each variant's difference from the baseline, coloured where its interval leaves out 0. */
function differenceChart({label: title, rows, sign, verdict}) {
  rows = rows.filter(each => each.difference);
  if (rows.length === 0) return null;
  const lines = rows.map(({variant, pct, difference: {value, margin}}) => {
    const clear = margin !== null && Math.abs(value) > margin;
    return {
      name: data.variants[variant].name,
      value,
      interval: [value - margin, value + margin],
      colour: !clear       ? '#8a93a1' :
          sign === 0       ? colours[0] :
          sign * value > 0 ? colours[2] :
                             colours[7],
      remark: variant === data.baseline ? 'baseline' :
          pct === null                  ? signed(value) :
                                          signed(Number(pct.toFixed(1))) + '%'
    };
  });
  const drawn = intervalChart(
      title, axis('', {
        beginAtZero: true,
        grace: '5%',
        suggestedMin: Math.min(...lines.map(line => line.interval[0])),
        suggestedMax: Math.max(...lines.map(line => line.interval[1]))
      }),
      lines);
  drawn.append(el('p', {class: 'verdict'}, verdict));
  return drawn;
}

function showAnyMetric() {
  const shown = el('div', {class: 'row wide'});
  const choose = index =>
      shown.replaceChildren(...[differenceChart(measured[index]),
                                table(
                                    ['Variant', 'Drops', 'Mean', 'Against the baseline'],
                                    measured[index].rows.map(
                                        each =>
                                            [data.variants[each.variant].name, each.mean.drops,
                                             withMargin(each.mean, figure), withMargin(each.difference, signed)])),
  ].filter(Boolean));
  section('metrics', 'Every metric', el('div', {class: 'controls'}, chooser('Show', measured, choose)), shown);
}

function showDistributions() {
  const variants = data.variants.filter(
      (_, i) => i < colours.length - 1 || i === data.baseline || data.variants.length <= colours.length);
  const curves = key => variants.map((variant, i) => ({name: variant.name, colour: colours[i], values: variant[key]}));
  section(
      'distributions', 'User throughput',
      variants.length < data.variants.length ? note('Of the baseline and the first variants.') : null,
      row(cdfChart('Downlink', 'Mbit/s', curves('dl_user_mbps')),
          cdfChart('Uplink', 'Mbit/s', curves('ul_user_mbps'))));
}

introduce();
section(
    'answer', 'Against ' + data.variants[data.baseline].name,
    note('Differences are taken drop by drop, on the same users. Bars are 95% intervals, and grey ones include 0.'),
    el('div', {class: 'row wide'},
       data.leading.flatMap(name => measured.filter(metric => metric.name === name)).map(differenceChart)));
showAnyMetric();
showDistributions();
section(
    'variants', 'Variants',
    table(
        ['Variant', 'Settings'],
        data.variants.map(
            ({name, settings}) => [name, Object.entries(settings).map(entry => entry.join(' = ')).join(', ')])));
showScenario('The baseline’s scenario');
