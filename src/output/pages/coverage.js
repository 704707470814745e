// The page beside a coverage map's images.

const cells = data.cells.map((cell, number) => ({...cell, describe: () => `Cell ${number}, ${cell.name}`}));
const map = new NetworkMap(data.area, cells, cells);
const key = el('span', {id: 'map-key'});

function chooseLayer(index) {
  const {name, range} = data.layers[index];
  const image = Object.assign(new Image(), {src: name + '.png'});
  key.replaceChildren(range ? rampKey(range) : '');
  image.onerror = () => map.status.textContent = `${name}.png is missing. Keep it beside this page.`;
  image.onload = () => {
    map.paint = pen => {
      const [left, top] = map.place(data.area[0], data.area[3]);
      const [right, bottom] = map.place(data.area[2], data.area[1]);
      pen.imageSmoothingEnabled = right - left < image.width;
      pen.drawImage(image, left, top, right - left, bottom - top);
    };
    map.canvas.setAttribute('aria-label', `Map of ${name}, with north up`);
    map.draw();
  };
}

introduce();
section(
    'map', 'Map',
    el('div', {class: 'controls'}, chooser('Show', data.layers, chooseLayer), key, el('span', {}, map.buttons)),
    map.canvas, map.status);
section(
    'shares', 'Share of the area',
    row(data.layers.filter(layer => layer.steps)
            .map(layer => table([layer.label, 'At or above, %'], layer.steps.map(([level,
                                                                                   share]) => [level, 100 * share])))));
showScenario('Scenario');
