// The kinds of chart. A point is {label, value, lower, upper}, and perhaps its `documents`.

const ROW_HEIGHT = 21, LINE_HEIGHT = 250, ENOUGH_DOCUMENTS = 20;
const CYCLE_TICKS = {
  day: ["0:00", "6:00", "12:00", "18:00"],
  week: "Mon Tue Wed Thu Fri Sat Sun".split(" "),
  month: ["start", "¼", "½", "¾"],
  year: "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" "),
};
const SHARE = { title: "Share of the topic", format: percent, factor: 100, ticksuffix: "%" };
const POINTS = { title: "Percentage points", format: points, factor: 100 };
const NEW = "new documents", FIT = "the fit's documents";

const pluck = (rows, key) => rows.map((row) => row[key]);
const isSure = (point, reference = 0) => point.lower > reference || point.upper < reference;
const boundColumns = (title, format) => [[title, format], ["Lower", format], ["Upper", format]];
const bounded = (point) => [point.value, point.lower, point.upper];

function hoverText(point, { format }) {
  const numbers = `${format(point.value)} (${format(point.lower)} to ${format(point.upper)})`;
  const size = point.documents ? [counted(point.documents, "document")] : [];
  return [...wrapped(point.label.slice(0, 300), 260), numbers, ...size].map(escaped).join("<br>");
}

/** The end of an axis of shares. A few small groups should not flatten all others. */
function axisEnd(all, reference) {
  const firm = all.map((one) => (one.documents < ENOUGH_DOCUMENTS ? one.lower : one.value));
  const uppers = all.length ? [quantile(pluck(all, "upper"), 0.9)] : [];
  const needed = most([...firm, ...uppers, reference, 1e-4]);
  return 1.05 * most([needed, ...pluck(all, "upper").filter((one) => one < 1.4 * needed)]);
}

const cutNote = (all, end) => (all.some((one) => one.upper > end) ? "A triangle marks an interval that goes on." : "");

function referenceLine(axis, value, theme) {
  const [along, across] = axis === "x" ? "xy" : "yx";
  return {
    type: "line", layer: "below", line: { color: theme.quiet, width: 1, dash: value ? "dash" : "solid" },
    [`${along}0`]: value, [`${along}1`]: value, [`${across}ref`]: "paper", [`${across}0`]: 0, [`${across}1`]: 1,
  };
}

/** An axis with a label in each row. Its values are numbers, so that "2020" stays a name. */
function rowLayout(labels, width, { height = ROW_HEIGHT, room = 0.42 } = {}) {
  const short = shortLabels(labels, room * width);
  return {
    height: height * Math.max(labels.length, 2) + 50,
    margin: { l: most([0, ...short.map((label) => textWidth(label))]) + 14 },
    yaxis: {
      tickvals: indices(labels.length), ticktext: short.map((label) => `${escaped(label)}\u00a0`),
      range: [Math.max(labels.length, 1) - 0.5, -0.5], showgrid: false,
    },
  };
}

/** Dots with whiskers, a row for each label. Points have their `y`, and each series its colour. */
function intervalPlot({ labels, series, unit, reference = 0, end = Infinity }) {
  const scaled = (rows, value) => rows.map((one) => unit.factor * value(one));
  return (theme, width) => {
    const traces = series.flatMap(({ rows, colour, name }) => {
      const [color, cut] = [theme[colour], rows.filter((one) => one.upper > end)];
      return [
        {
          mode: "lines", line: { color, width: 1.6 }, y: rows.flatMap((one) => [one.y, one.y, null]),
          x: rows.flatMap((one) => [unit.factor * one.lower, unit.factor * one.upper, null]),
        },
        {
          mode: "markers", marker: { color, size: 8 }, name, showlegend: !!name && rows.length > 0,
          x: scaled(rows, (one) => one.value), y: pluck(rows, "y"), cliponaxis: false,
          hovertext: rows.map((one) => hoverText(one, unit)), customdata: rows.map((one) => one.topic?.number),
        },
        {
          mode: "markers", marker: { color, size: 9, symbol: "triangle-right" }, cliponaxis: false,
          x: scaled(cut, () => end), y: pluck(cut, "y"), hovertext: cut.map((one) => hoverText(one, unit)),
        },
      ];
    });
    const layout = rowLayout(labels, width);
    const range = end < Infinity ? { range: [0, unit.factor * end] } : { rangemode: "tozero" };
    const xaxis = { title: unit.title, ticksuffix: unit.ticksuffix, ...range };
    const shapes = [referenceLine("x", unit.factor * reference, theme)];
    if (labels.length > 30) {  // the axis at the foot is out of sight
      [xaxis.side, layout.margin.t, layout.margin.b] = ["top", 44, 6];
    }
    return { traces, layout: { ...layout, xaxis, shapes } };
  };
}

/** Changes about zero, the largest first. Those that are not `sure` are grey. */
function changePlot(changes, unit, sure = isSure) {
  const rows = changes.map((one, y) => ({ ...one, y }));
  const series = [
    { rows: rows.filter((one) => sure(one) && one.value > 0), colour: "warm" },
    { rows: rows.filter((one) => sure(one) && one.value <= 0), colour: "accent" },
    { rows: rows.filter((one) => !sure(one)), colour: "grey" },
  ];
  return intervalPlot({ labels: pluck(rows, "label"), series, unit });
}

/** A click on a mark opens its topic. */
function opensTopics(node) {
  node.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (Number.isInteger(customdata)) location.hash = `#topic-${customdata}`;
  });
}

/** Lines with bands. A point has its `x`, and is `joined` to the one before it unless there is a gap. */
function linePlot({ series, xaxis, reference, end }) {
  return (theme, width) => {
    const traces = series.flatMap(({ rows, colour, name }) => {
      const [color, band] = colour === "grey" ? [theme.grey, theme.greyBand] : [theme.accent, theme.band];
      const runs = [];
      for (const one of rows) (one.joined && runs.at(-1) || runs[runs.push([]) - 1]).push(one);
      const path = (some, corners) => {
        const all = some.flatMap((run) => [...corners(run), [null, null]]);
        return { mode: "lines", x: pluck(all, 0), y: all.map(([, y]) => y && 100 * y) };
      };
      const edge = (run, key) => run.map((one) => [one.x, one[key]]);
      const outline = (run) => [...edge(run, "upper"), ...edge(run, "lower").reverse()];
      const cut = rows.filter((one) => one.upper > end);
      return [
        { ...path(runs.filter((run) => run.length > 1), outline), fill: "toself", fillcolor: band, line: { width: 0 }, opacity: 0.8 },
        { ...path(runs.filter((run) => run.length === 1), outline), line: { width: 5, color: band } },
        { ...path(runs, (run) => edge(run, "value")), line: { width: 1.6, color }, name, showlegend: !!name },
        {
          mode: "markers", marker: { color, size: rows.length > width / 8 ? 3 : 5 }, cliponaxis: false,
          x: pluck(rows, "x"), y: rows.map((one) => 100 * one.value), hovertext: rows.map((one) => hoverText(one, SHARE)),
        },
        {
          mode: "markers", marker: { color, size: 7, symbol: "triangle-up" }, cliponaxis: false,
          x: pluck(cut, "x"), y: cut.map(() => 100 * end), hovertext: cut.map((one) => hoverText(one, SHARE)),
        },
      ];
    });
    const yaxis = { title: SHARE.title, ticksuffix: "%", range: [0, 100 * end] };
    const shapes = [referenceLine("y", 100 * reference, theme)];
    return { traces, layout: { height: LINE_HEIGHT, xaxis: xaxis(width), yaxis, shapes } };
  };
}

/** Plotly would read a number as a time in the browser's zone. */
const dateText = (seconds) => new Date(1000 * seconds).toISOString().slice(0, -1);

/** Evenly spaced labels that do not touch. */
function spacedTicks(values, labels, width) {
  const short = shortLabels(labels, 110);
  const step = Math.ceil((labels.length * (most(short.map((one) => textWidth(one))) + 24)) / width);
  const some = (all) => all.filter((_, n) => n % step === Math.floor(step / 2) % labels.length);
  return { tickvals: some(values), ticktext: some(short).map(escaped), tickangle: 0 };
}

/** The horizontal axis of a view, given the width. */
function lineAxis(name, view, rows) {
  const title = (width) => escaped(shortLabels([name], width - 80)[0]);
  return (width) => {
    if (view.kind === "time") return { title: title(width), type: "date", nticks: Math.floor(width / 90) };
    if (view.kind === "number") return { title: title(width), tickformat: ".12~r" };
    if (view.kind === "steps") {
      return { title: title(width), ...spacedTicks(pluck(rows, "x"), pluck(rows, "label"), width - 70) };
    }
    const names = CYCLE_TICKS[view.period], centred = view.period === "week" || view.period === "year";
    return {
      title: title(width), range: [0, 1], showgrid: !centred, tickangle: 0,
      tickvals: names.map((_, n) => (n + centred / 2) / names.length),
      ticktext: names.map((one) => (width / names.length < 36 ? one[0] : one)),
    };
  };
}
