// The page of a series of stream recordings.

const recordings = data.recordings;
const stepsOf = ({name}) => recordings.flatMap(({stepped}, i) => stepped.includes(name) ? [i] : []);

/** Each step is drawn again in red, from the point before it. */
function figureChart(each, title) {
  const points = each.points.flatMap((point, x) => point ? [{x, y: point[0], interval: point.slice(1)}] : []);
  const steps = stepsOf(each).map(at => points.filter(({x}) => x <= at).slice(-2));
  const drivers = axis('Driver', {
    min: -0.5,
    max: recordings.length - 0.5,
    afterBuildTicks: scale => scale.ticks = recordings.map((_, value) => ({value})),
    ticks: {callback: i => ending(recordings[i].driver, 14)}
  });
  return lineChart(
      title, drivers, axis(each.unit, {min: 0}),
      [
        ...steps.map(pair => ({
                       name: 'Step at ' + ending(recordings[pair.at(-1).x].driver, 14),
                       colour: colours[7],
                       points: pair,
                       marked: true
                     })),
        {name: 'Mean and 95% interval', colour: colours[0], points, marked: true}
      ],
      280);
}

const sentenceCase = words => words[0].toUpperCase() + words.slice(1);

introduce();
section(
    'recordings', 'Recordings',
    el('div', {class: 'verdicts'},
       table(
           ['Driver', 'File', 'Recorded', 'Verdict', 'What changed'],
           recordings.map(
               ({driver, name, recorded_at, verdict, remark}) => [driver, name, recorded_at, verdict, remark]))));

recordings.forEach(({driver, name, stepped}, i) => {
  if (stepped.length === 0) return;
  const largest = stepped.slice(0, 4).map(wanted => data.figures.find(each => each.name === wanted));
  section(
      `step${i}`, `The step at ${driver}`,
      note(
          `In ${name}. ` +
          (stepped.length > largest.length ? `The largest of the ${stepped.length} figures that moved:` :
                                             'What moved:')),
      el('div', {class: 'row wide'},
         largest.map(each => figureChart(each, `${sentenceCase(each.words)}: ${each.group}`))));
});

const groups = [...new Set(data.figures.map(each => each.group))];
const figuresOf = group => data.figures.filter(each => each.group === group);
const shown = el('div', {class: 'row wide'});
section(
    'figures', 'Every figure',
    note(
        'Choose a case, a call or a kernel. A case is traffic/work/streams/launch/completion. The controls measure the card itself.'),
    chooser(
        'Show',
        groups.map(
            name =>
                ({name, label: name + (figuresOf(name).some(each => stepsOf(each).length > 0) ? ' (stepped)' : '')})),
        i => shown.replaceChildren(...figuresOf(groups[i]).map(each => figureChart(each, sentenceCase(each.words))))),
    shown);
