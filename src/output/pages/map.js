// A map of sites and sectors over whatever a page paints. It pans by dragging, and zooms by buttons or Ctrl and the
// wheel.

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

class NetworkMap {
  /** `area` is west, south, east and north. `spots` have x, y and a function that describes them. */
  constructor(area, cells, spots) {
    Object.assign(this, {area, cells, spots, paint: () => {}, cellColour: () => '#fff'});
    this.canvas = el('canvas', {role: 'img', 'aria-label': 'Map of the network, with north up'});
    this.status = note('Point at something to read its figures. Drag to move.');
    this.buttons = [['+', () => this.zoom(1.5)], ['−', () => this.zoom(1 / 1.5)], ['Fit', () => this.fit()]].map(
        ([text, onclick]) => Object.assign(el('button', {}, text), {onclick}));
    this.canvas.onwheel = event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2);
    };
    this.canvas.onpointermove = event =>
        event.buttons ? this.pan(event.movementX, event.movementY) : this.describe(event.offsetX, event.offsetY);
    addEventListener('resize', () => this.fit());
  }

  fit() {
    const [west, south, east, north] = this.area;
    this.centre = [(west + east) / 2, (south + north) / 2];
    this.scale = 0.96 * Math.min(this.canvas.clientWidth / (east - west), this.canvas.clientHeight / (north - south));
    this.draw();
  }

  zoom(factor) {
    this.scale *= factor;
    this.draw();
  }

  pan(right, down) {
    this.centre = [this.centre[0] - right / this.scale, this.centre[1] + down / this.scale];
    this.draw();
  }

  place(x, y) {
    return [this.size[0] / 2 + (x - this.centre[0]) * this.scale, this.size[1] / 2 - (y - this.centre[1]) * this.scale];
  }

  /** A sector is pointed at in its wedge. */
  describe(right, down) {
    let nearest = {distance: 12};
    for (const spot of this.spots) {
      const [x, y] = this.place(spot.x, spot.y);
      const reach = spot.azimuth == null ? 0 : this.radius * 0.6;
      const angle = (spot.azimuth ?? 0) * Math.PI / 180;
      const distance = Math.hypot(x + reach * Math.sin(angle) - right, y - reach * Math.cos(angle) - down);
      if (distance < nearest.distance) nearest = {distance, spot};
    }
    if (nearest.spot) this.status.textContent = nearest.spot.describe();
  }

  draw() {
    if (!this.centre) return this.fit();
    const canvas = this.canvas;
    this.size = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = this.size.map(length => length * devicePixelRatio);
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.paint(pen);
    const spacing =
        this.scale * Math.sqrt((this.area[2] - this.area[0]) * (this.area[3] - this.area[1]) / this.cells.length);
    this.radius = Math.min(Math.max(spacing / 3.5, 3), 18);
    pen.strokeStyle = '#1c2430';
    for (const cell of this.cells) {
      const [x, y] = this.place(cell.x, cell.y);
      const facing = (cell.azimuth - 90) * Math.PI / 180;
      pen.beginPath();
      if (cell.azimuth === null) {
        pen.arc(x, y, this.radius / 2, 0, 2 * Math.PI);
      } else {
        pen.moveTo(x, y);
        pen.arc(x, y, this.radius * (cell.small ? 0.6 : 1), facing - 0.45, facing + 0.45);
      }
      pen.closePath();
      pen.fillStyle = this.cellColour(cell);
      pen.fill();
      pen.stroke();
    }
    const barM = roundStep(60 / this.scale);
    pen.fillStyle = '#1c2430';
    pen.fillRect(14, this.size[1] - 16, barM * this.scale, 3);
    pen.font = '13px system-ui, sans-serif';
    pen.fillText(barM < 1000 ? `${barM} m` : `${barM / 1000} km`, 14, this.size[1] - 22);
  }
}
