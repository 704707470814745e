// The page of a bit-true link's results.

const withInterval = (x, [value, low, high], scale = 1) =>
    ({x, y: scale * value, interval: [scale * low, scale * high]});

function showSweep({name, max_mbps, points}, number) {
  const curve = (key, title, colour) => ({
    name: title,
    colour,
    marked: true,
    points: points.filter(point => point[key][0] > 0).map(point => withInterval(point.snr_db, point[key]))
  });
  const snr = () => axis('SNR, dB', {suggestedMin: points[0].snr_db, suggestedMax: points.at(-1).snr_db});
  const decades = {
    type: 'logarithmic',
    max: 1,
    suggestedMin: 0.01,
    afterBuildTicks: scale => scale.ticks = scale.ticks.filter(({value}) => value.toExponential(1).startsWith('1.0')),
    ticks: {callback: value => value.toExponential(0)}
  };
  const throughput = {
    colour: colours[0],
    marked: true,
    points: points.map(point => withInterval(point.snr_db, point.throughput, 100))
  };
  section(
      `case${number}`, name,
      el('div', {class: 'row wide'},
         lineChart(
             'Error rates, with 95% intervals', snr(), axis('', decades),
             [
               curve('bler', 'First-transmission BLER', colours[0]), curve('ber', 'BER', colours[1]),
               curve('uncoded_ber', 'BER before decoding', colours[9])
             ],
             340),
         lineChart(
             `Throughput, % of ${figure(max_mbps)} Mbit/s`, snr(), axis('', {min: 0, max: 100}), [throughput], 340)));
}

function showSinglePoints(cases) {
  const rows = cases.map(({name, required_pct, points: [{snr_db, throughput}]}) => {
    const {y: value, interval} = withInterval(snr_db, throughput, 100);
    return {
      name,
      value,
      interval,
      mark: required_pct ?? undefined,
      colour: value < required_pct ? colours[7] : colours[0],
      remark: `${value.toFixed(1)}% at ${figure(snr_db)} dB`
    };
  });
  section(
      'points', 'Cases at one SNR', note('A tick marks a requirement, and a red dot misses it.'),
      intervalChart('Throughput with its 95% interval', axis('% of the most', {min: 0, max: 100}), rows));
}

introduce();
data.cases.filter(each => each.points.length > 1).forEach(showSweep);
const single = data.cases.filter(each => each.points.length === 1);
if (single.length > 0) showSinglePoints(single);
