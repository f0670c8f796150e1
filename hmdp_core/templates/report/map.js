// Maps: regions as dots on the atlas, in degrees. Plotly's own maps would fetch their borders.

const MAP_MARGIN = { l: 52, r: 70, b: 42 }, LEAST_SPAN = 4, FRAMED = 0.98, MOST_COUNTRIES = 175;
const halfTurn = (degrees) => ((degrees + 3780) % 360) - 180;
let decodedAtlas = null;

/** Each layer's shapes, with their boxes. data/README.md has the format. */
function atlasLayers() {
  const shapeOf = (steps) => {
    let [east, north] = [0, 0];
    const [x, y] = [[], []];
    for (let n = 0; n < steps.length; n += 2) {
      x.push((east += steps[n]) / 100);
      y.push((north += steps[n + 1]) / 100);
    }
    return { x, y, box: [least(x), most(x), least(y), most(y)] };
  };
  const layers = ["land", "lakes", "states", "borders"];
  return (decodedAtlas ??= Object.fromEntries(layers.map((name) => [name, data.atlas[name].map(shapeOf)])));
}

/** The shapes near the box, without the corners that the eye would not see. */
function outlines(shapes, [west, east, south, north], step) {
  const [x, y, pad] = [[], [], east - west];
  for (const turn of [-360, 0, 360]) {
    for (const { x: xs, y: ys, box } of shapes) {
      const outside = box[1] + turn < west - pad || box[0] + turn > east + pad || box[3] < south - pad || box[2] > north + pad;
      if (outside || box[1] - box[0] + box[3] - box[2] < 2 * step) continue;
      for (let n = 0, last = 0; n < xs.length; n++) {
        const far = xs[n] + turn < west || xs[n] + turn > east || ys[n] < south || ys[n] > north;
        const moved = Math.abs(xs[n] - xs[last]) + Math.abs(ys[n] - ys[last]);
        if (n && n < xs.length - 1 && moved < (far ? 6 : 1.5) * step) continue;
        x.push(xs[n] + turn);
        y.push(ys[(last = n)]);
      }
      x.push(null);
      y.push(null);
    }
  }
  return { x, y, mode: "lines" };
}

/** The most populous places in the box whose names do not touch. */
function placeNames([west, east, south, north], [xStep, yStep], theme) {
  const shown = [];
  let countries = 0;
  for (const [name, lon, lat, isTown] of data.atlas.names) {
    if (!isTown && ++countries > MOST_COUNTRIES && east - west > 20) continue;
    const [x, y] = [west + ((lon / 100 - west + 3600) % 360), lat / 100];
    if (x > east || y < south + 16 * yStep || y > north - 8 * yStep || east - west > (isTown ? 90 : 400)) continue;
    const half = (textWidth(name, 10) / 2 + 4) * xStep;
    const touches = (one) => Math.abs(one.x - x) < one.half + half + 24 * xStep && Math.abs(one.y - y) < 34 * yStep;
    if (x - half > west && x + half < east && !shown.some(touches)) shown.push({ name, x, y, half, isTown });
  }
  return {
    mode: "markers+text", x: pluck(shown, "x"), y: pluck(shown, "y"), textposition: "bottom center",
    text: shown.map((one) => escaped(one.isTown ? one.name : one.name.toUpperCase())),
    textfont: { size: shown.map((one) => 9 + one.isTown), color: theme.quiet },
    marker: { size: shown.map((one) => 3 * one.isTown), color: theme.quiet, line: { width: 0 } },
  };
}

/** It looks at the largest regions, which hold nearly all documents. The world is cut in their widest gap. */
function cameraOn(view) {
  const bySize = indices(view.placed).sort((a, b) => view.documents[b] - view.documents[a]);
  let left = FRAMED * sum(view.documents.slice(0, view.placed));
  const framed = bySize.filter((row) => (left -= view.documents[row]) + view.documents[row] > 0);
  const [east, north] = [view.longitude, view.latitude].map((angles) => framed.map((row) => angles[row]));
  east.sort((a, b) => a - b);
  const gaps = east.map((one, n) => one - (n ? east[n - 1] : east.at(-1) - 360));
  const cut = gaps[0] + 30 > most(gaps) ? 0 : gaps.indexOf(most(gaps)), span = 360 - gaps[cut];
  const home = { x: east[cut] + span / 2, y: (least(north) + most(north)) / 2, zoom: 1 };
  const spans = [span, most(north) - least(north)].map((one) => 1.2 * Math.max(one, LEAST_SPAN));
  const cropped = bySize.some((row) => Math.abs(view.latitude[row] - home.y) > spans[1] / 2 ||
    Math.abs(halfTurn(view.longitude[row] - home.x)) > spans[0] / 2);
  return { ...home, home, spans, cropped };
}

function degreeTicks(low, high, count, [below, above]) {
  const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 90].find((one) => one * count > high - low) ?? 180;
  const tickvals = indices(Math.floor(high / step) - Math.ceil(low / step) + 1)
    .map((n) => step * (n + Math.ceil(low / step))).filter((one) => above === "E" || Math.abs(one) <= 90);
  const spelt = (one) => `${Math.abs(one)}°${one < 0 ? below : one > 0 ? above : ""}`;
  return { tickvals, ticktext: tickvals.map((one) => spelt(+halfTurn(one).toFixed(2))) };
}

function mapPlot(view, rows, reference, camera) {
  return (theme, width) => {
    const height = clamp(0.55 * width, 320, 520);
    const size = [width - MAP_MARGIN.l - MAP_MARGIN.r, height - MAP_MARGIN.b - 8];
    const narrowing = Math.max(Math.cos((camera.home.y * Math.PI) / 180), 0.3);
    const yStep = Math.max((narrowing * camera.spans[0]) / size[0], camera.spans[1] / size[1]) / camera.zoom;
    const [dx, dy] = (camera.reach = [(size[0] * yStep) / narrowing / 2, (size[1] * yStep) / 2]);
    const box = [camera.x - dx, camera.x + dx, camera.y - dy, camera.y + dy];
    const layer = (name, width, more) =>
      ({ ...outlines(atlasLayers()[name], box, yStep), line: { color: theme.coast, width }, ...more });
    const top = Math.max(axisEnd(rows.map((one) => ({ ...one, upper: one.value })), reference), 1.5 * reference);
    const largest = most(pluck(rows, "documents"));
    const dots = {
      mode: "markers", hovertext: rows.map((one) => hoverText(one, SHARE)),
      x: rows.map(({ row }) => camera.x + halfTurn(view.longitude[row] - camera.x)),
      y: rows.map(({ row }) => view.latitude[row]),
      marker: {
        size: rows.map((one) => 6 + (rows.length > 100 ? 6 : 14) * Math.sqrt(one.documents / largest)),
        color: rows.map((one) => 100 * one.value), cmin: 0, cmax: 100 * top, opacity: 0.9,
        colorscale: [[0, theme.accent], [reference / top, theme.middle], [1, theme.warm]],
        line: { color: rows.map((one) => (isSure(one, reference) ? theme.ink : theme.coast)), width: 1 },
        colorbar: { thickness: 10, len: 0.8, ticksuffix: "%", outlinewidth: 0, xpad: 4, title: { text: "Share" } },
      },
    };
    const axis = (title, low, high, count, ends) =>
      ({ title, range: [low, high], showgrid: false, fixedrange: camera.zoom <= 1, ...degreeTicks(low, high, count, ends) });
    return {
      traces: [
        layer("land", 0.6, { fill: "toself", fillcolor: theme.land }),
        layer("lakes", 0.4, { fill: "toself", fillcolor: theme.sea }),
        ...(dx < 70 ? [layer("states", 0.4)] : []),
        layer("borders", 1),
        dots,
        placeNames(box, [yStep / narrowing, yStep], theme),
      ],
      layout: {
        // Until the reader zooms, a finger on the map scrolls the page.
        height, margin: MAP_MARGIN, plot_bgcolor: theme.sea, dragmode: camera.zoom > 1 && "pan",
        xaxis: axis("Longitude", box[0], box[1], size[0] / 70, "WE"),
        yaxis: axis("Latitude", box[2], box[3], size[1] / 50, "SN"),
      },
    };
  };
}

/** Dragging moves the camera, and a click on a region goes closer. */
function followsPointer(camera) {
  return (node) => {
    const moved = () => node.closest("figure").update();
    node.on("plotly_relayout", () => {
      [camera.x, camera.y] = [node.layout.xaxis, node.layout.yaxis].map(({ range }) => sum(range) / 2);
      moved();
    });
    node.on("plotly_click", ({ points: [{ x, y }] }) => {
      Object.assign(camera, { x, y, zoom: Math.min(2 * camera.zoom, 1024) });
      moved();
    });
  };
}

function mapControls(camera, update) {
  const control = (text, label, change) => button(text, () => {
    change();
    [camera.zoom, camera.y] = [clamp(camera.zoom, 1 / 8, 1024), clamp(camera.y, -90, 90)];
    camera.x = halfTurn(camera.x);
    update();
  }, { "aria-label": label, title: label });
  return [
    control("+", "Zoom in", () => (camera.zoom *= 2)),
    control("−", "Zoom out", () => (camera.zoom /= camera.reach[0] < 180 ? 2 : 1)),
    control("←", "West", () => (camera.x -= camera.reach[0] / 2)),
    control("→", "East", () => (camera.x += camera.reach[0] / 2)),
    control("↑", "North", () => (camera.y += camera.reach[1] / 2)),
    control("↓", "South", () => (camera.y -= camera.reach[1] / 2)),
    control("Reset", "Reset the map", () => Object.assign(camera, camera.home)),
  ];
}
