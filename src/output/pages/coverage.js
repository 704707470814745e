// The page beside a coverage map's images.

const cells = data.cells.map((cell, number) => ({...cell, describe: () => `Cell ${number}, ${cell.name}`}));
const map = new NetworkMap(data.area, cells);
const key = el('span', {id: 'map-key'});
let overlay = null;

function chooseLayer(index) {
  const {name, range} = data.layers[index];
  key.replaceChildren(range ? rampKey(range) : '');
  overlay?.remove();
  overlay = L.imageOverlay(name + '.png', map.bounds, {pane: 'tilePane', alt: `Map of ${name}, with north up`});
  overlay.on('error', () => map.hint.textContent = `${name}.png is missing. Keep it beside this page.`)
      .addTo(map.leaflet);
}

introduce();
section(
    'map', 'Map', el('div', {class: 'controls'}, chooser('Show', data.layers, chooseLayer), key, map.fitButton),
    map.element, map.hint);
map.open();
section(
    'shares', 'Share of the area',
    row(data.layers.filter(layer => layer.steps)
            .map(layer => table([layer.label, 'At or above, %'], layer.steps.map(([level,
                                                                                   share]) => [level, 100 * share])))));
showScenario('Scenario');
