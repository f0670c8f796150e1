// One topic's share along one context, as a line, as rows or as a map.

const MOST_ROWS = 20;
const isLine = (view) => ["time", "number", "cycle", "steps"].includes(view.kind);
const viewName = (covariate, view) => `${covariate.name}${covariate.views.length > 1 && view.by !== covariate.name ? ` (${view.by})` : ""}`;

function shareTable(name, series) {
  const withFit = series.length > 1;
  return {
    columns: [[name], ...(withFit ? [["Of"]] : []), ["Documents", count], ...boundColumns("Share", percent)],
    rows: series.flatMap((one) => one.rows.map((row) =>
      [row.label, ...(withFit ? [one.name] : []), row.documents, ...bounded(row)])),
  };
}

function alongLine(covariate, series, topic, { outliers }) {
  const { view } = series[0], [low, high] = covariate.limits ?? [-Infinity, Infinity];
  const steps = new Map(view.labels.map((label, row) => [label, view.x[row]]));
  let [far, unplaced] = [0, 0];
  const placed = series.map((one, n) => {
    const rows = one.rows.slice(0, one.view.placed).map((row) => ({
      ...row, joined: one.view.joined[row.row], x: view.kind === "steps" ? steps.get(row.label) : one.view.x[row.row],
    }));
    const near = ({ row }) => n || outliers || !view.spans || (view.spans[row][1] >= low && view.spans[row][0] <= high);
    const drawn = rows.filter((row) => Number.isFinite(row.x));
    [far, unplaced] = [far + drawn.length - drawn.filter(near).length, unplaced + rows.length - drawn.length];
    return { ...one, rows: drawn.filter(near).map((row) => (view.kind === "time" ? { ...row, x: dateText(row.x) } : row)) };
  });
  const all = placed.flatMap((one) => one.rows), end = axisEnd(all, topic.share);
  const xaxis = lineAxis(covariate.name, view, placed[0].rows);
  return {
    far, plot: linePlot({ series: placed.reverse(), xaxis, reference: topic.share, end }),
    notes: [cutNote(all, end), far + unplaced && `Only in the table: ${counted(far + unplaced, "group")} far from the others in time.`],
  };
}

function inRows(series, topic, { query = "" }) {
  const ordered = series[0].view.kind === "ordered", all = series.flatMap((one) => one.rows);
  const firsts = [...new Map([...all].reverse().map((one) => [one.label, one])).values()];
  const found = firsts.filter((one) => matches(one.label, query));
  const kept = found.sort((a, b) => b.lower - a.lower).slice(0, ordered ? Infinity : MOST_ROWS);
  const labels = pluck(kept.sort(ordered ? (a, b) => all.indexOf(a) - all.indexOf(b) : (a, b) => b.value - a.value), "label");
  const placed = series.map((one, n) => ({
    ...one,
    rows: one.rows.filter((row) => labels.includes(row.label))
      .map((row) => ({ ...row, y: labels.indexOf(row.label) + 0.36 * (n - (series.length - 1) / 2) })),
  }));
  const drawn = placed.flatMap((one) => one.rows), end = axisEnd(drawn, topic.share);
  return {
    plot: intervalPlot({ labels, series: placed, unit: SHARE, reference: topic.share, end }),
    notes: [
      cutNote(drawn, end),
      query.trim() && `${count(found.length)} of ${count(firsts.length)} match “${query.trim()}”.`,
      kept.length < found.length && `These are the ${kept.length} of ${count(found.length)} with the highest lower bounds.`,
    ],
  };
}

/** `settings` are the reader's: a `query` for levels, whether to draw `outliers`, a map's `camera`. */
function shareChart(covariate, view, topic, settings = {}) {
  const { fit } = covariate, isMap = view.kind === "map";
  const seriesOf = (one, colour, name) => ({ view: one, colour, name, rows: sharesIn(one, topic) });
  const series = fit?.kind === view.kind && !isMap && view.scale !== "halves"
    ? [seriesOf(view, "accent", NEW), seriesOf(fit, "grey", FIT)] : [seriesOf(view, "accent")];
  const camera = isMap && (settings.camera ?? cameraOn(view));
  const { plot, notes = [], far } = isMap
    ? { plot: mapPlot(view, series[0].rows.slice(0, view.placed), topic.share, camera), notes: [camera.cropped && "A few small regions lie further out."] }
    : isLine(view) ? alongLine(covariate, series, topic, settings) : inRows(series, topic, settings);
  const overall = `the share ${fit ? `in all ${NEW}` : "overall"}, ${percent(topic.share)}`;
  const omitted = view.omitted && `The page lacks the ${counted(view.omitted, "smallest group")}; prevalence.csv has all.`;
  return {
    title: `${topic.label}: share by ${viewName(covariate, view)}${view === fit ? `, in ${FIT}` : ""}`,
    subtitle: isMap
      ? `Grey is ${overall}. A strong rim marks a region whose 95% interval excludes it.`
      : `With 95% intervals. Dashed: ${overall}.`,
    note: [covariate.clock && `Clock: ${covariate.clock}.`, ...notes, omitted].filter(Boolean).join(" "),
    table: shareTable(covariate.name, series), plot, far,
    attach: isMap ? followsPointer(camera) : null, config: { doubleClick: false },
  };
}

const chosenScales = new Map();  // they stay as the reader goes from topic to topic

function shareFigures(covariate, topic) {
  const views = covariate.views.filter((view) => view.placed), settings = {};
  if (!views.length) return [];
  const view = () => chosenScales.get(covariate) ?? views[0];
  if (view().kind === "map") {
    return [view(), covariate.fit].filter((one) => one?.placed).map((one) => {
      const camera = cameraOn(one);
      const made = figure(() => shareChart(covariate, one, topicOf(topic.number), { camera }), (update) => mapControls(camera, update));
      return Object.assign(made, { className: "wide" });
    });
  }
  const make = () => shareChart(covariate, view(), topicOf(topic.number), settings);
  return figure(make, (update) => {
    const set = (key) => (value) => update((settings[key] = value));
    const scales = views.map((one, n) => [n, one.by]);
    const outliers = el("input", { type: "checkbox", onchange: () => set("outliers")(outliers.checked) });
    return [
      views.length > 1 && labelled("By", menu(scales, views.indexOf(view()), (n) => update(chosenScales.set(covariate, views[n])))),
      view().kind === "levels" && view().placed + (covariate.fit?.placed ?? 0) > MOST_ROWS && searchBox("Find a level", set("query")),
      make().far && el("label", {}, outliers, " Draw the outliers"),
    ];
  });
}
