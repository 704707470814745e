// Elements, tables and charts. Strings always become text nodes.

const main = document.querySelector('main');
const colours =
    ['#2468b4', '#d9730d', '#2a9162', '#b0399a', '#7a5cc9', '#8c6a3b', '#1aa3b8', '#c0392b', '#7f8b1e', '#586273'];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) {
    if (child !== null) node.append(child);
  }
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** To three digits, but with all those before the point. */
const figure = value => Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
const signed = value => (value > 0 ? '+' : '') + figure(value);
const note = text => el('p', {class: 'note'}, text);
const row = (...charts) => el('div', {class: 'row'}, ...charts);

function section(id, title, ...children) {
  main.append(el('section', {id}, el('h2', {}, title), ...children));
}

function introduce() {
  main.append(note(data.about));
  for (const text of data.failures ?? []) main.append(el('p', {class: 'failure'}, text));
  for (const text of data.warnings ?? []) main.append(el('p', {class: 'warning'}, text));
  if (data.notes?.length > 0)
    main.append(el('details', {id: 'notes'}, el('summary', {}, 'Notes on the inputs'), data.notes.map(note)));
}

function showScenario(title) {
  section(
      'scenario', title,
      el('details', {}, el('summary', {}, 'With every default written out'), el('pre', {}, data.scenario)));
}

/** A sortable one scrolls, and shows its first thousand rows. */
function table(titles, rows, sortable = false) {
  const body = el('tbody');
  const draw = () => body.replaceChildren(...rows.slice(0, 1000).map(
      values =>
          el('tr', {}, values.map(value => el('td', {}, typeof value === 'number' ? figure(value) : value ?? '')))));
  const heading = (title, column) => {
    if (!sortable) return el('th', {}, title);
    const button = el('button', {title: 'Sort by this'}, title);
    let order = 1;
    button.onclick = () => {
      order = -order;
      rows.sort((a, b) => order * (a[column] < b[column] ? -1 : a[column] > b[column] ? 1 : 0));
      draw();
    };
    return el('th', {}, button);
  };
  draw();
  return el(
      'div', {class: sortable ? 'scroll' : ''},
      el('table', {}, el('thead', {}, el('tr', {}, titles.map(heading))), body));
}

/** Calls back with the chosen index, first for the one that the address names after its #. */
function chooser(label, choices, onChoice) {
  const select = el('select', {}, choices.map(choice => el('option', {value: choice.name}, choice.label)));
  select.selectedIndex = Math.max(choices.findIndex(choice => '#' + choice.name === location.hash), 0);
  select.onchange = () => onChoice(select.selectedIndex);
  queueMicrotask(select.onchange);
  return el('label', {}, label + ' ', select);
}

function roundStep(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * [1, 2, 5, 10].find(factor => factor * decade >= rough);
}

/** Round ticks that cover the values, and where a value lies between two coordinates. */
function axis(values, from, to) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const step = roundStep((most - least || 1) / 6);
  const ticks = [Math.floor(least / step) * step];
  while (ticks.length < 2 || ticks.at(-1) < most - step * 1e-9) ticks.push(ticks[0] + ticks.length * step);
  return {ticks, at: value => from + (to - from) * (value - ticks[0]) / (ticks.at(-1) - ticks[0])};
}

const gridLine = (x1, y1, x2, y2) => svg('line', {x1, y1, x2, y2, stroke: '#e4e8ed'});
const label = (x, y, anchor, text) => svg('text', {x, y, 'text-anchor': anchor}, text);
const tickText = value => String(Number(value.toFixed(9)));
const columnTicks = (x, bottom) => x.ticks.flatMap(
    tick => [gridLine(x.at(tick), 8, x.at(tick), bottom), label(x.at(tick), bottom + 15, 'middle', tickText(tick))]);
const rowTicks = (y, left, right) => y.ticks.flatMap(
    tick => [gridLine(left, y.at(tick), right, y.at(tick)), label(left - 6, y.at(tick) + 4, 'end', tickText(tick))]);

function chart(title, width, height, parts, series = []) {
  const keys =
      series.map(({name, colour}) => el('span', {class: 'key'}, el('i', {style: `background: ${colour}`}), name));
  return el(
      'figure', {}, el('figcaption', {}, title),
      svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title}, parts), keys);
}

/** Each series has percentiles 0 to 100 as its values. The highest may run off the chart. */
function cdfChart(title, unit, series) {
  series = series.filter(each => each.values.length > 0);
  if (series.length === 0) return null;
  const x = axis(series.flatMap(each => each.values.slice(0, 100)), 40, 345);
  const y = axis([0, 100], 190, 8);
  const curves = series.map(({values, colour}) => svg('polyline', {
                              points: values.map((value, i) => [Math.min(x.at(value), 345), y.at(i)]).join(' '),
                              fill: 'none',
                              stroke: colour,
                              'stroke-width': 2
                            }));
  return chart(
      title, 360, 228,
      [
        ...columnTicks(x, 190), ...rowTicks(y, 40, 345), ...curves,
        label(192, 223, 'middle', unit + ', and % of users below it')
      ],
      series.length > 1 ? series : []);
}

/** Each series has a value for each whole number from `first`. */
function barChart(title, unit, first, series) {
  const count = Math.max(...series.map(each => each.values.length));
  if (count <= 0) return null;
  const y = axis([0, ...series.flatMap(each => each.values)], 190, 8);
  const slot = 305 / count;
  const width = 0.8 * slot / series.length;
  const bars = series.flatMap(
      ({values, colour}, side) => values.map(
          (value, i) => svg(
              'rect',
              {x: 40 + (i + 0.1) * slot + side * width, y: y.at(value), width, height: 190 - y.at(value), fill: colour},
              svg('title', {}, `${first + i}: ${figure(value)}`))));
  const numbers = Array.from(
      {length: count},
      (_, i) => i % Math.ceil(count / 8) ? null : label(40 + (i + 0.5) * slot, 205, 'middle', String(first + i)));
  return chart(
      title, 360, 228, [...rowTicks(y, 40, 345), ...bars, ...numbers, label(192, 223, 'middle', unit)], series);
}
