// The report of a study.

const measured = data.metrics.filter(metric => metric.rows.length > 0);
const withMargin = (mean, write) =>
    mean && write(mean.value) + (mean.margin === null ? '' : ' ± ' + figure(mean.margin));

/** Each variant's difference from the baseline, coloured where its interval leaves out 0. */
function differenceChart({label: title, rows, sign, verdict}) {
  rows = rows.filter(each => each.difference);
  if (rows.length === 0) return null;
  const ends = ({difference: {value, margin}}) => [value - margin, value + margin];
  const longest = 44;
  const names = rows.map(each => data.variants[each.variant].name);
  const left = 16 + 6.6 * Math.min(Math.max(...names.map(name => name.length)), longest);
  const x = axis([0, ...rows.flatMap(ends)], left, 490);
  const bottom = 14 + 22 * rows.length;
  const marks = rows.flatMap((each, i) => {
    const y = 22 + 22 * i;
    const {value, margin} = each.difference;
    const clear = margin !== null && Math.abs(value) > margin;
    const colour = !clear ? '#8a93a1' : sign === 0 ? colours[0] : sign * value > 0 ? colours[2] : colours[7];
    const [low, high] = ends(each);
    return [
      label(left - 10, y + 4, 'end', names[i].length > longest ? '…' + names[i].slice(1 - longest) : names[i]),
      svg('line', {x1: x.at(low), x2: x.at(high), y1: y, y2: y, stroke: colour, 'stroke-width': 2}),
      svg('circle', {cx: x.at(value), cy: y, r: 4, fill: colour},
          svg('title', {}, `${names[i]}: ${withMargin(each.difference, signed)}`)),
      label(
          558, y + 4, 'end',
          each.variant === data.baseline ? 'baseline' :
              each.pct === null          ? signed(value) :
                                           signed(Number(each.pct.toFixed(1))) + '%'),
    ];
  });
  const zero = svg('line', {x1: x.at(0), x2: x.at(0), y1: 8, y2: bottom, stroke: '#1c2430'});
  const drawn = chart(title, 560, bottom + 22, [...columnTicks(x, bottom), zero, ...marks]);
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
