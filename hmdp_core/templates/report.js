// Draws the report's charts as SVG. Text from the data goes in as text nodes, never as markup.
"use strict";

const { charts, overall } = JSON.parse(document.getElementById("data").textContent);
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const CYCLES = {
  day: ["0:00", "3:00", "6:00", "9:00", "12:00", "15:00", "18:00", "21:00"],
  week: "Mon Tue Wed Thu Fri Sat Sun".split(" "),
  month: ["start", "¼", "½", "¾"],
  year: MONTHS,
};
const LINE_HEIGHT = 170, ROW_HEIGHT = 19;
const PRINT_WIDTHS = { wide: 860, narrow: 410 };
const tip = document.getElementById("tip");

// ---- Small tools

function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent instanceof SVGElement;
  const node = inSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  node.textContent = text;
  return parent.appendChild(node);
}

const range = (count) => [...Array(count).keys()];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const plain = (value) => String(+value.toPrecision(12));
const percent = (share) => `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`;
const scale = (a, b, from, to) => (value) => from + ((to - from) * (value - a)) / (b - a);
const path = (points) => "M" + points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L");

/** One topic's clusters. A share is two letters that hold its square root; see charts.py. */
function clustersOf(chart, topic) {
  const letters = chart.values[topic];
  const at = (n) =>
    ((64 * DIGITS.indexOf(letters[2 * n]) + DIGITS.indexOf(letters[2 * n + 1])) / 4095) ** 2;
  return range(letters.length / 6).map((n) => {
    const row = chart.rows ? chart.rows[topic][n] : n;
    const [share, lower, upper] = [at(3 * n), at(3 * n + 1), at(3 * n + 2)];
    return { row, share, lower, upper, label: chart.labels[row], size: chart.sizes[row] };
  });
}

/** Round values from low to high, about `count` of them. */
function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9), last = Math.floor(high / step + 1e-9);
  return range(last - first + 1).map((n) => (first + n) * step);
}

function timeTicks(low, high, count) {
  const date = (seconds) => new Date(1000 * seconds), rough = (high - low) / count;
  const inside = ([at]) => at >= low && at <= high;
  if (rough > 14 * 86400) {
    const wanted = rough / (30.4 * 86400);
    const step = [1, 2, 3, 6, 12, Infinity].find((n) => n >= wanted);
    const [first, last] = [low, high].map((t) => 12 * date(t).getUTCFullYear() + date(t).getUTCMonth());
    const months = step > 12 ? ticks(first / 12, last / 12, count).map((year) => 12 * year)
      : range(last - first + 1).map((n) => first + n).filter((month) => month % step === 0);
    return months.map((month) => {
      const year = Math.floor(month / 12), at = new Date(0).setUTCFullYear(year, month % 12) / 1000;
      return [at, step >= 12 ? year : `${MONTHS[month % 12]} ${year}`];
    }).filter(inside);
  }
  const hours = [1 / 60, 1 / 12, 1 / 4, 1 / 2, 1, 3, 6, 12, 24, 48, 96, 168, 336];
  const step = Math.round(3600 * hours.find((n) => 3600 * n >= rough));
  return range(count + 2).map((n) => {
    const at = (Math.floor(low / step) + n) * step, day = date(at);
    const clock = step < 86400 ? ` ${day.toISOString().slice(11, 16)}` : "";
    return [at, `${day.getUTCDate()} ${MONTHS[day.getUTCMonth()]}${clock}`];
  }).filter(inside);
}

/** The end of the axis of shares. The wide intervals of a few small clusters run off it. */
function ceiling(clusters, average) {
  const highest = Math.max(average, most(clusters.map((one) => one.share)), 0.001);
  const uppers = clusters.map((one) => one.upper).sort((a, b) => a - b);
  const usual = uppers[Math.floor(0.75 * uppers.length)];
  return Math.min(1, 1.04 * Math.max(highest, usual, Math.min(uppers.at(-1), 1.5 * highest)));
}

/** Pointing at a chart tells the numbers of the nearest cluster. */
function explain(svg, spots, distance) {
  const mark = add(svg, "circle", { class: "mark", r: 5, visibility: "hidden" });
  svg.onpointermove = svg.onpointerdown = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const gap = (spot) => distance(spot.x - at.x, spot.y - at.y);
    const spot = spots.reduce((best, one) => (gap(one) < gap(best) ? one : best));
    Object.entries({ cx: spot.x, cy: spot.y, visibility: "visible" })
      .forEach(([name, value]) => mark.setAttribute(name, value));
    tip.textContent = `${spot.label}\n${percent(spot.share)} (${percent(spot.lower)} to ` +
      `${percent(spot.upper)})\n${spot.size.toLocaleString("en")} document${spot.size === 1 ? "" : "s"}`;
    tip.hidden = false;
    tip.style.left = `${clamp(event.clientX - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 16)}px`;
  };
  svg.onpointerleave = (event) => {
    mark.setAttribute("visibility", "hidden");
    tip.hidden = event.pointerType !== "touch";
  };
}

// ---- Timelines, ordered scales and cycles

function lineAxis(chart, width) {
  if (chart.kind === "cycle") {
    const names = CYCLES[chart.period], count = chart.labels.length;
    const centred = chart.period === "week" || chart.period === "year";
    const cramped = width / names.length < (centred ? 30 : 45) && chart.period !== "month";
    const shown = (name) => (cramped ? name.slice(0, centred ? 1 : -3) : name);
    return {
      low: 0, high: 1, at: range(count).map((n) => (n + 0.5) / count),
      marks: names.map((name, n) => [n / names.length, shown(name), centred ? 0.5 / names.length : 0]),
    };
  }
  const room = (chart.x.at(-1) - chart.x[0]) / 80 || 1, count = Math.max(4, Math.floor(width / 80));
  const low = chart.x[0] - room, high = chart.x.at(-1) + room;
  const whole = chart.x.every(Number.isInteger), every = Math.ceil(chart.x.length / count);
  const marks = {
    time: () => timeTicks(low, high, count),
    number: () => ticks(low, high, count).filter((at) => !whole || Number.isInteger(at))
      .map((at) => [at, plain(at)]),
    label: () => chart.x.map((at, n) => [at, chart.labels[n].slice(0, 12)])
      .filter((_, n) => n % every === 0),
  }[chart.scale]();
  return { low, high, at: chart.x, marks };
}

function drawLine(svg, chart, clusters, average, width) {
  const left = 40, bottom = svg.viewBox.baseVal.height - 22, axis = lineAxis(chart, width - left);
  const known = clusters.filter((one) => one.size), top = ceiling(known, average);
  const x = scale(axis.low, axis.high, left, width - 1);
  const y = (share) => scale(0, top, bottom, 8)(Math.min(share, top));
  for (const share of ticks(0, top, 4)) {
    add(svg, "line", { class: "grid", x1: left, x2: width, y1: y(share), y2: y(share) });
    add(svg, "text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, `${plain(100 * share)}%`);
  }
  for (const [at, name, shift = 0] of axis.marks) {
    const half = 3.3 * String(name).length;
    add(svg, "line", { class: "grid", x1: x(at), x2: x(at), y1: 8, y2: bottom + 5 });
    add(svg, "text", { x: Math.min(x(at + shift), width - half), y: bottom + 17, "text-anchor": "middle" }, name);
  }
  const spots = clusters.map((one) => ({ ...one, x: x(axis.at[one.row]), y: y(one.share) }));
  // A cycle goes on past both edges, to show that its end meets its start.
  const turn = x(1) - x(0), moved = (spot, by) => ({ ...spot, x: spot.x + by });
  const line = chart.kind === "cycle" ? [moved(spots.at(-1), -turn), ...spots, moved(spots[0], turn)] : spots;
  const runs = [[]];  // a cluster without documents leaves a gap
  for (const spot of line) spot.size ? runs.at(-1).push(spot) : runs.push([]);
  const plot = add(svg, "svg", {
    x: left, width: width - left, height: bottom + 4, viewBox: `${left} 0 ${width - left} ${bottom + 4}`,
  });
  for (const run of runs.filter((some) => some.length)) {
    const edge = (bound) => run.map((spot) => [spot.x, y(spot[bound])]);
    const outline = path([...edge("upper"), ...edge("lower").reverse()]);
    add(plot, "path", { class: run.length > 1 ? "band" : "whisker", d: outline });
    const thin = spots.length > width / 3 ? "stroke-width: 1.1" : "";
    add(plot, "path", { class: "line", style: thin, d: path(edge("share")) });
    if (run.length === 1 || spots.length <= 31) {
      for (const spot of run) add(plot, "circle", { class: "dot", cx: spot.x, cy: spot.y, r: 2.5 });
    }
  }
  add(svg, "line", { class: "overall", x1: left, x2: width, y1: y(average), y2: y(average) });
  explain(svg, spots.filter((spot) => spot.size), (dx) => Math.abs(dx));
}

// ---- Levels

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12.5px ${getComputedStyle(document.body).fontFamily}`;

function fitted(label, width) {
  const letters = [...label];
  if (ruler.measureText(label).width <= width) return label;
  while (letters.length > 1 && ruler.measureText(letters.join("") + "…").width > width) letters.pop();
  return letters.join("") + "…";
}

function drawLevels(svg, chart, clusters, average, width) {
  const longest = most(clusters.map((one) => ruler.measureText(one.label).width));
  const left = Math.min(longest, 0.42 * width) + 14, right = width - 52;
  const bottom = ROW_HEIGHT * clusters.length + 4, top = ceiling(clusters, average);
  const x = (share) => scale(0, top, left, right)(Math.min(share, top));
  for (const share of ticks(0, top, Math.max(3.5, (right - left) / 60))) {
    add(svg, "line", { class: "grid", x1: x(share), x2: x(share), y1: 0, y2: bottom });
    add(svg, "text", { x: x(share), y: bottom + 14, "text-anchor": "middle" }, `${plain(100 * share)}%`);
  }
  add(svg, "line", { class: "overall", x1: x(average), x2: x(average), y1: 0, y2: bottom });
  const spots = clusters.map((one, n) => ({ ...one, x: x(one.share), y: ROW_HEIGHT * (n + 0.5) }));
  for (const { label, share, lower, upper, x: cx, y } of spots) {
    add(svg, "text", { class: "label", x: left - 10, y: y + 4, "text-anchor": "end" }, fitted(label, left - 13));
    add(svg, "line", { class: "whisker", x1: x(lower), x2: x(upper), y1: y, y2: y });
    add(svg, "circle", { class: "dot", cx, cy: y, r: 3.5 });
    add(svg, "text", { x: width - 1, y: y + 4, "text-anchor": "end" }, percent(share));
  }
  explain(svg, spots, (dx, dy) => Math.abs(dy));
}

// ---- Maps

/** The view of all regions. It cuts the globe where they leave the widest gap. */
function mapView(chart, width) {
  const sorted = [...chart.longitude].sort((a, b) => a - b);
  const gaps = sorted.map((at, n) => at - (n ? sorted[n - 1] : sorted.at(-1) - 360));
  const start = gaps[0] > 25 && most(gaps) < 90 ? sorted[0] : sorted[gaps.indexOf(most(gaps))];
  const east = chart.longitude.map((at) => (at < start ? at + 360 : at));
  const [south, north] = [least(chart.latitude), most(chart.latitude)];
  const middle = [(start + most(east)) / 2, (south + north) / 2];
  const squeeze = Math.max(0.3, Math.cos((middle[1] * Math.PI) / 180));
  const lone = east.length === 1 ? 20 : 0.002;
  const [across, down] = [(most(east) - start) * squeeze, north - south].map((span) => Math.max(span, lone));
  const height = Math.round(clamp(((width - 30) * down) / across + 40, 190, Math.min(460, 1.1 * width)));
  const zoom = Math.min((width - 30) / across, (height - 40) / down);
  const x = (at) => width / 2 + (at - middle[0]) * zoom * squeeze;
  const y = (at) => height / 2 - (at - middle[1]) * zoom;
  return { east, middle, height, zoom, squeeze, x, y };
}

function drawGround(map, { middle, height, zoom, squeeze, x, y }, width) {
  add(map, "rect", { class: "sea", width, height, rx: 6 });
  if (width / zoom > 3) {  // nearer than this, the shipped coast is too coarse
    for (const turn of [-360, 0, 360]) {
      const transform = `translate(${x(turn)} ${y(0)}) scale(${(zoom * squeeze) / 100} ${zoom / 100})`;
      add(map, "use", { class: "land", href: "#land", transform });
    }
    return;
  }
  const [across, down] = [width / zoom / squeeze / 2, height / zoom / 2];
  for (const at of ticks(middle[0] - across, middle[0] + across, width / 120)) {
    add(map, "line", { class: "grid", x1: x(at), x2: x(at), y1: 0, y2: height });
    add(map, "text", { x: x(at) + 3, y: height - 5 }, `${plain(at > 180 ? at - 360 : at)}°`);
  }
  for (const at of ticks(middle[1] - down, middle[1] + down, height / 70)) {
    add(map, "line", { class: "grid", x1: 0, x2: width, y1: y(at), y2: y(at) });
    add(map, "text", { x: 4, y: y(at) - 3 }, `${plain(at)}°`);
  }
}

function shade(ratio) {
  const step = clamp(Math.log2(ratio) / Math.log2(3), -1, 1);
  const strong = step > 0 ? "--warm" : "--accent";
  return `fill: color-mix(in oklab, var(${strong}) ${Math.round(100 * Math.abs(step))}%, var(--middle))`;
}

function drawMap(svg, chart, clusters, average, width) {
  const view = mapView(chart, width), map = add(svg, "svg", { width, height: view.height });
  drawGround(map, view, width);
  const spots = clusters.filter((one) => one.size).map((one) => ({
    ...one, x: view.x(view.east[one.row]), y: view.y(chart.latitude[one.row]),
    sure: one.lower > average || one.upper < average,
  }));
  const usual = chart.sizes.reduce((a, b) => a + b) / spots.length;
  const radius = clamp(0.11 * Math.sqrt((width * view.height) / spots.length), 2.5, 11);
  for (const spot of spots.sort((a, b) => a.sure - b.sure || b.size - a.size)) {
    add(map, "circle", {
      class: spot.sure ? "region sure" : "region", style: shade((spot.share + 1e-9) / (average + 1e-9)),
      cx: spot.x, cy: spot.y, r: radius * clamp(Math.sqrt(spot.size / usual), 0.6, 1.8),
    });
  }
  const y = view.height + 18;
  [[1 / 3, "⅓ or less"], [1, "as overall"], [3, "3 times or more"]].forEach(([ratio, name], n) => {
    add(svg, "circle", { class: "region", style: shade(ratio), cx: 7 + 82 * n, cy: y - 4, r: 5.5 });
    add(svg, "text", { x: 17 + 82 * n, y }, name);
  });
  const [ringX, ringY] = width > 640 ? [300, y] : [7, y + 20];
  add(svg, "circle", { class: "region sure", fill: "none", cx: ringX, cy: ringY - 4, r: 5 });
  add(svg, "text", { x: ringX + 10, y: ringY }, "interval excludes the overall share; else pale");
  explain(svg, spots, Math.hypot);
}

// ---- The page

const lineHeight = () => LINE_HEIGHT;
const KINDS = {
  line: { draw: drawLine, height: lineHeight, caption: (chart) => [
    `${chart.scale === "time" ? "Over" : "By"} ${chart.name}`,
    chart.scale === "time" ? `${chart.labels[0].slice(0, 10)} to ${chart.labels.at(-1).split(" to ").at(-1).slice(0, 10)}` : "",
  ] },
  cycle: { draw: drawLine, height: lineHeight, caption: (chart) => [`Around the ${chart.period}`, chart.name] },
  levels: {
    draw: drawLevels,
    height: (chart) => ROW_HEIGHT * chart.rows[0].length + 24,
    caption: (chart) => [`By ${chart.name}`, chart.rows[0].length < chart.total
      ? `the ${chart.rows[0].length} of ${chart.total.toLocaleString("en")} with the highest lower bounds` : ""],
  },
  map: {
    draw: drawMap,
    height: (chart, width) => mapView(chart, width).height + (width > 640 ? 26 : 46),
    caption: (chart) => ["On the map", `${chart.name}; a dot is a region, and larger for more documents`],
  },
};

/** Timelines and maps take a whole row. Cycles and levels stand in pairs of like height. */
function arranged() {
  const of = (kind) => charts.filter((chart) => chart.kind === kind);
  const cycles = of("cycle").sort((a, b) => b.labels.length - a.labels.length);
  const levels = of("levels").sort((a, b) => b.rows[0].length - a.rows[0].length);
  const lone = cycles.splice(0, cycles.length % 2 && levels.length % 2 === 0 ? 1 : 0);
  const sized = (some, wide) => some.map((chart) => [chart, wide]);
  return [...sized([...of("line"), ...lone], true), ...sized([...cycles, ...levels], false), ...sized(of("map"), true)];
}

const order = arranged();
const panels = [...document.querySelectorAll(".charts")].map((element, topic) => ({
  element, topic, drawn: false,
  figures: order.map(([chart, wide]) => {
    const figure = add(element, "figure", { class: wide ? "wide" : "" });
    const [title, detail] = KINDS[chart.kind].caption(chart);
    add(add(figure, "figcaption", {}, `${title} `), "small", {}, detail);
    const label = `${title}: the topic's share. Its numbers are in prevalence.csv.`;
    return add(figure, "svg", { role: "img", "aria-label": label, "data-kind": chart.kind });
  }),
}));
let widths = [], printing = false;

function draw(panel) {
  if (panel.drawn) return;
  panel.drawn = true;
  order.forEach(([chart], n) => KINDS[chart.kind].draw(
    panel.figures[n], chart, clustersOf(chart, panel.topic), overall[panel.topic], widths[n]));
}

// Charts are drawn as they come near. Their room is kept from the start, so that links land right.
const watcher = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (isIntersecting) draw(panels.find((panel) => panel.element === target));
  }
}, { rootMargin: "1500px" });

function layOut(wanted) {
  if (String(wanted) === String(widths)) return;
  widths = wanted;
  const heights = order.map(([chart], n) => KINDS[chart.kind].height(chart, widths[n]));
  const beside = order.findIndex(([chart]) => chart.kind === "levels") - 1;
  const paired = order.slice(0, beside + 1).filter(([, wide]) => !wide).length % 2;
  if (paired && (printing || !matchMedia("(max-width: 46rem)").matches)) {
    heights[beside] = clamp(heights[beside + 1], LINE_HEIGHT, 0.7 * widths[beside]);
  }
  watcher.disconnect();
  for (const panel of panels) {
    panel.drawn = false;
    panel.figures.forEach((svg, n) => {
      svg.replaceChildren();
      svg.setAttribute("viewBox", `0 0 ${widths[n]} ${heights[n]}`);
    });
    watcher.observe(panel.element);
  }
}

function fitScreen() {
  const shown = panels.find((panel) => panel.element.offsetWidth);
  if (shown && !printing) layOut(shown.figures.map((svg) => Math.max(240, svg.parentNode.offsetWidth)));
}

fitScreen();
addEventListener("resize", fitScreen);
addEventListener("scroll", () => { tip.hidden = true; });
addEventListener("beforeprint", () => {
  printing = true;
  layOut(order.map(([, wide]) => (wide ? PRINT_WIDTHS.wide : PRINT_WIDTHS.narrow)));
  panels.forEach(draw);
});
addEventListener("afterprint", () => { printing = false; fitScreen(); });

const filter = document.getElementById("filter");
filter.hidden = false;
filter.oninput = () => {
  const rows = document.querySelectorAll(".overview tbody tr"), wanted = filter.value.trim().toLowerCase();
  document.querySelectorAll("article").forEach((article, n) => {
    const words = [...article.querySelectorAll(".words span, h3")];
    article.hidden = rows[n].hidden = !words.some((word) => word.textContent.toLowerCase().includes(wanted));
  });
  document.getElementById("no-match").hidden = [...rows].some((row) => !row.hidden);
  fitScreen();
};
