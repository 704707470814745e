// A map of sites and sectors, on Leaflet. Its plane is the layout's, in metres, with north up.

function rampColour(share) {
  const position = Math.min(Math.max(share, 0), 0.9999) * (ramp.length - 1);
  const below = Math.floor(position);
  return `rgb(${ramp[below].map((part, i) => Math.round(part + (ramp[below + 1][i] - part) * (position - below)))})`;
}

function rampKey([low, high]) {
  const stops = ramp.map(colour => `rgb(${colour})`);
  return el(
      'span', {}, figure(low), el('span', {class: 'ramp', style: `background: linear-gradient(90deg, ${stops})`}),
      figure(high));
}

/** Leaflet would take a string for markup. */
const described = (layer, spot) => layer.bindTooltip(() => el('span', {}, spot.describe()), {sticky: true});

class NetworkMap {
  /** `area` is west, south, east and north. Cells have x, y and a function that describes them. */
  constructor([west, south, east, north], cells) {
    this.bounds = L.latLngBounds([south, west], [north, east]);
    this.spacingM = Math.sqrt((east - west) * (north - south) / cells.length);
    this.cells = cells;
    this.element = el('div', {class: 'map', 'aria-label': 'Map of the network, with north up'});
    this.hint = note('Point at something to read its figures. Drag to move, and click to zoom with the wheel.');
    this.fitButton = Object.assign(el('button', {}, 'Fit'), {onclick: () => this.leaflet.fitBounds(this.bounds)});
  }

  /** Once its element is on the page. The cells lie over `layers`. */
  open(layers = []) {
    this.leaflet = L.map(this.element, {
                      crs: L.CRS.Simple,
                      minZoom: -20,
                      zoomSnap: 0,
                      preferCanvas: true,
                      scrollWheelZoom: false,
                      attributionControl: false
                    }).fitBounds(this.bounds, {padding: [10, 10]});
    this.leaflet.on(
        {focus: () => this.leaflet.scrollWheelZoom.enable(), blur: () => this.leaflet.scrollWheelZoom.disable()});
    L.control.scale({imperial: false}).addTo(this.leaflet);
    const style = {color: '#1c2430', weight: 1, fillColor: '#fff', fillOpacity: 1, smoothFactor: 0};
    this.sectors = this.cells.map(cell => described(L.polygon(this.outline(cell), style), cell));
    L.layerGroup([...layers, ...this.sectors]).addTo(this.leaflet);
    this.leaflet.on(
        'zoomend', () => this.sectors.forEach((sector, i) => sector.setLatLngs(this.outline(this.cells[i]))));
  }

  /** A wedge, or a disc for an omnidirectional cell, of 3 to 18 pixels at any zoom. */
  outline({x, y, azimuth, small}) {
    const pixelM = 1 / L.CRS.Simple.scale(this.leaflet.getZoom());
    const radiusM = Math.min(Math.max(this.spacingM / 3.5, 3 * pixelM), 18 * pixelM);
    const arc = (reachM, fromDeg, toDeg) => Array.from({length: 13}, (_, i) => {
      const angle = (fromDeg + (toDeg - fromDeg) * i / 12) * Math.PI / 180;
      return [y + reachM * Math.cos(angle), x + reachM * Math.sin(angle)];
    });
    return azimuth === null ? arc(radiusM / 2, 0, 360) :
                              [[y, x], ...arc(radiusM * (small ? 0.6 : 1), azimuth - 26, azimuth + 26)];
  }
}
