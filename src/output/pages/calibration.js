// The page of a calibration.

/** Both distribution functions, at percentiles 5 to 95. */
function curves({variant, metric, verdict, provenance, ours, reference, style}) {
  const series = (name, colour, values, dashed) =>
      ({name, colour, dashed, points: values.map((x, i) => ({x, y: 5 * (i + 1)}))});
  const drawn = lineChart(
      `${variant} ${metric}: ${verdict}` + (provenance === '' ? '' : ` (${provenance})`), axis(''), percentOfUsers(),
      [series('Ours', colours[0], ours, false), series('Reference', '#1c2430', reference, true)].filter(
          each => each.points.length > 0),
      220);
  drawn.firstChild.className = style;
  return drawn;
}

function showFile({name, rows, warnings, notes}, number) {
  const verdicts = table(data.headings, rows.map(each => each.columns));
  verdicts.className = 'verdicts';
  verdicts.querySelectorAll('tbody tr').forEach((line, i) => line.className = rows[i].style);
  section(
      `file${number}`, name, verdicts, warnings.map(text => el('p', {class: 'warning'}, text)), notes.map(note),
      row(rows.filter(each => each.ours.length > 1).map(curves)));
}

introduce();
main.append(
    el('p', {},
       'Tables give a curve’s median. An error in percent is that of the median or the single figure; any other is the largest ' +
           'over percentiles 5 to 95.'),
    el('p', {},
       'Published references are other organisations’ results. Computed ones come from other code for the same formulas. ' +
           'Recalled ones are from memory of a report, have not been checked against it, and show no conformance.'),
    table(
        ['File', ''],
        data.files.map(
            ({name, tally, style},
             number) => [el('a', {href: `#file${number}`}, name), el('span', {class: style}, tally)])));
data.files.forEach(showFile);
