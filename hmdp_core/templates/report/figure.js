// A chart with its title, its table, and the buttons that save it. Plotly draws it.
//
// A chart is {title, subtitle, table, plot}. `plot(theme, width)` gives Plotly's traces and layout.
// It may also have a `note`, and `attach(node)`, which is called once it is on the screen.

const THEMES = {
  light: {
    ink: "#1d232a", quiet: "#5b6570", rule: "#e2e0d9", card: "#ffffff", accent: "#14649b",
    band: "#c5dcec", warm: "#bf4a12", grey: "#8b949d", greyBand: "#e3e5e7", middle: "#ebe8e2",
    sea: "#e9f0f5", land: "#ffffff", coast: "#aab3bb",
  },
  dark: {
    ink: "#e6e8ea", quiet: "#9fa9b3", rule: "#2f3740", card: "#1b2026", accent: "#6db5ec",
    band: "#2a465d", warm: "#ff9557", grey: "#8b949d", greyBand: "#343a41", middle: "#444a51",
    sea: "#12171c", land: "#252c34", coast: "#56616c",
  },
};
const FONT = "Arial, Helvetica, Liberation Sans, sans-serif", FONT_SIZE = 12;
const SAVED_WIDTH = 800;
const darkness = matchMedia("screen and (prefers-color-scheme: dark)");
const ruler = el("canvas").getContext("2d");
const figures = new Map();  // from the node of each plot in the page to its present chart

/** Plotly reads some markup in its texts. */
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function textWidth(text, size = FONT_SIZE) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

/** How many of the letters fit. */
function fitting(letters, width, size) {
  let [low, high] = [1, Math.min(letters.length, width)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (textWidth(letters.slice(0, middle).join(""), size) <= width) low = middle;
    else high = middle - 1;
  }
  return low;
}

function wrapped(text, width, size) {
  const lines = [];
  for (let letters = [...text]; letters.length; ) {
    const end = fitting(letters, width, size), space = letters.lastIndexOf(" ", end);
    lines.push(letters.splice(0, end < letters.length && space > 0 ? space + 1 : end).join(""));
  }
  return lines;
}

/** Labels that fit. Those that would be cut alike show the place where they differ. */
function shortLabels(labels, width) {
  const cut = (letters, room) => textWidth(letters.join("")) <= room
    ? letters.join("") : `${letters.slice(0, fitting(letters, room - FONT_SIZE)).join("")}…`;
  const all = labels.map((label) => [...label]), short = all.map((letters) => cut(letters, width));
  return all.map((letters, n) => {
    const twins = all.filter((_, m) => short[m] === short[n] && labels[m] !== labels[n]);
    if (!twins.length) return short[n];
    const differs = most(twins.map((twin) => [...letters, ""].findIndex((one, i) => one !== twin[i])));
    const start = Math.max(letters.lastIndexOf(" ", differs) + 1, differs - 4);
    return cut(letters, 0.35 * width) + cut(letters.slice(start), 0.65 * width);
  });
}

/** Traces and a whole layout. Margins are set here, as Plotly's own would come too late for print. */
function plotOf(chart, theme, width) {
  const { traces, layout } = chart.plot(theme, width);
  const axis = (own = {}) => ({
    gridcolor: theme.rule, zeroline: false, fixedrange: true, automargin: false, ...own,
    title: { text: own.title ?? "", standoff: 6, font: { size: FONT_SIZE } },
  });
  const legend = traces.some((one) => one.showlegend);
  return {
    data: traces.map((one) => ({ type: "scatter", showlegend: false, hoverinfo: one.hovertext ? "text" : "skip", ...one })),
    layout: {
      font: { family: FONT, size: FONT_SIZE, color: theme.ink },
      paper_bgcolor: theme.card, plot_bgcolor: theme.card, hovermode: "closest", dragmode: false,
      hoverlabel: { bgcolor: theme.ink, bordercolor: theme.ink, font: { color: theme.card }, align: "left" },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
      ...layout,
      width, showlegend: legend, height: layout.height + 24 * legend,
      margin: { l: 56, r: 14, t: 8 + 24 * legend, b: 42, ...layout.margin },
      xaxis: axis(layout.xaxis), yaxis: axis(layout.yaxis),
    },
    config: { displayModeBar: false, showTips: false, ...chart.config },
  };
}

/** On white, with its title. */
function titledPlot(chart) {
  const plot = plotOf(chart, THEMES.light, SAVED_WIDTH), { layout } = plot;
  const [title, subtitle] = [[chart.title, 18], [`${chart.subtitle} ${chart.note ?? ""}`, FONT_SIZE]]
    .map(([text, size]) => wrapped(text, SAVED_WIDTH - 24, size).map(escaped));
  const room = 21 * title.length + 16 * subtitle.length + 20;
  layout.height += room;
  layout.margin.t += room;
  const above = (lines, font, down) => ({
    text: lines.join("<br>"), font, showarrow: false, align: "left", xref: "paper", yref: "paper", x: 0, y: 1,
    xanchor: "left", yanchor: "top", xshift: 10 - layout.margin.l, yshift: layout.margin.t - down,
  });
  layout.annotations = [...(layout.annotations ?? []), above(title, { size: 16 }, 6),
    above(subtitle, { color: THEMES.light.quiet }, 8 + 21 * title.length)];
  return plot;
}

function fileName(chart, ending) {
  const words = chart.title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["chart"];
  return `${[...words.join("-")].slice(0, 60).join("")}.${ending}`;
}

async function savePicture(chart, format) {
  const plot = titledPlot(chart), { width, height } = plot.layout;
  const options = { format, width, height, scale: format === "png" ? 2 : 1, imageDataOnly: true };
  const image = await Plotly.toImage(plot, options);
  download(fileName(chart, format), format === "png" ? bytes(image) : image);
}

function saveTable(chart) {
  // A spreadsheet would run a text that starts like a formula.
  const text = (cell) => `"${cell.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  const cell = (one) => (typeof one === "string" ? text(one) : one === null ? "" : +one.toPrecision(7));
  const rows = [chart.table.columns.map(([heading]) => heading), ...chart.table.rows];
  download(fileName(chart, "csv"), `\ufeff${rows.map((row) => `${row.map(cell)}\n`).join("")}`, "text/csv");
}

const captionOf = (chart) => [el("b", { dir: "auto" }, chart.title), el("small", {}, chart.subtitle, " ", chart.note)];

function draw(node) {
  if (!node.clientWidth) return;
  const chart = figures.get(node), first = !node.layout;
  Plotly.react(node, plotOf(chart, darkness.matches ? THEMES.dark : THEMES.light, node.clientWidth));
  if (first) chart.attach?.(node);
}

const resizing = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) if (figures.has(target) && target.layout?.width !== target.clientWidth) draw(target);
}));

/** `make` gives the chart. `controls(update)` gives inputs, which call `update` to make it again. */
function figure(make, controls = () => []) {
  const [caption, plot] = [el("figcaption"), el("div", { className: "plot", role: "img" })];
  const numbers = el("div", { className: "numbers", tabIndex: 0, role: "region", hidden: true });
  const tabulate = () => {
    const { title, table } = figures.get(plot);
    numbers.setAttribute("aria-label", `Table: ${title}`);
    fill(numbers, !numbers.hidden && tableOf(title, table));
  };
  const update = () => {
    const chart = make();
    figures.set(plot, chart);
    fill(caption, captionOf(chart));
    plot.setAttribute("aria-label", `Chart: ${chart.title}. The button Table gives its numbers.`);
    tabulate();
    draw(plot);
  };
  const toggle = button("Table", () => {
    toggle.setAttribute("aria-expanded", !(numbers.hidden = !numbers.hidden));
    tabulate();
  }, { "aria-expanded": false });
  const saving = (format, save) =>
    button(format.toUpperCase(), () => save(figures.get(plot), format), { title: `Save as ${format.toUpperCase()}` });
  update();
  resizing.observe(plot);
  return Object.assign(
    el("figure", {}, caption, el("div", { className: "controls" }, controls(update, plot)), plot,
      el("div", { className: "tools" }, toggle, saving("svg", savePicture), saving("png", savePicture), saving("csv", saveTable)),
      numbers),
    { update },
  );
}

/** Plotly keeps hold of a plot until it is told to let go. */
function forgetRemovedFigures() {
  for (const node of [...figures.keys()].filter((one) => !one.isConnected)) {
    resizing.unobserve(node);
    figures.delete(node);
    Plotly.purge(node);
  }
}
