// All topics on one screen: as tiles, as a map of their likeness, or against the groups of a context.

const MOST_COLUMNS = 40;

/** The topic's words that answer the query, or null if it is no match. */
function answering(topic, query) {
  if (topic.parts.some((part) => query.trim() === `${part.number}`)) return [];
  const found = termsOf(query).map((term) => {
    const words = pluck(topic.words, 0).filter((word) => folded(word).includes(term));
    return folded(topic.name).includes(term) ? "" : words.find((word) => folded(word) === term) ?? words[0];
  });
  return found.includes(undefined) ? null : [...new Set(found.filter(Boolean))];
}

function tile(topic, found, largest) {
  const others = pluck(topic.words.slice(topic.name ? 0 : 3, 10), 0).filter((word) => !found.includes(word));
  const link = el("a", { href: `#topic-${topic.number}`, title: `${topic.label}: ${firstWords(topic, 10)}` },
    el("small", {}, `${topic.number}`), el("b", { dir: "auto" }, topic.title), el("small", {}, percent(topic.share)),
    el("span", { dir: "auto" }, found.map((word) => [el("mark", {}, word), ", "]), others.join(", ")));
  link.style.setProperty("--share", `${(100 * topic.share) / largest}%`);
  return el("li", {}, link);
}

function likenessChart(topics) {
  const largest = most(pluck(topics, "share"));
  return {
    title: "Topics with like words lie close",
    subtitle: "A dot's area is the topic's share. The layout is t-SNE of Hellinger distances: neighbours count, long distances do not.",
    table: {
      columns: [["Topic"], ["Share", percent], ["x", rounded], ["y", rounded]],
      rows: topics.map((one) => [one.label, one.share, ...one.at]),
    },
    attach: opensTopics,
    plot: (theme, width) => {
      const [height, taken] = [clamp(0.6 * width, 420, 620), []];
      const ranges = [0, 1].map((n) => {
        const values = data.topics.map((one) => one.at[n]), pad = 0.09 * (most(values) - least(values)) + 1e-3;
        return [least(values) - pad, most(values) + pad];
      });
      const pixels = (one) => one.at.map((x, n) => ((n ? height : width) * x) / (ranges[n][1] - ranges[n][0]));
      const text = topics.map((one) => {
        const [x, y] = pixels(one), name = `${one.number} ${shortLabels([one.name || one.words[0][0]], 90)}`;
        const touches = (label) => taken.some((t) => Math.abs(t.x - x) < (t.width + textWidth(label)) / 2 && Math.abs(t.y - y) < 14);
        const label = [name, `${one.number}`].find((candidate) => !touches(candidate)) ?? "";
        if (label) taken.push({ x, y, width: textWidth(label) });
        return escaped(label);
      });
      const dots = {
        mode: "markers+text", text, x: topics.map((one) => one.at[0]), y: topics.map((one) => one.at[1]),
        customdata: pluck(topics, "number"), cliponaxis: false,
        hovertext: topics.map((one) => [one.label, firstWords(one, 6), percent(one.share)].map(escaped).join("<br>")),
        marker: {
          size: topics.map((one) => 4 + (width / 22) * Math.sqrt(one.share / largest)),
          color: theme.band, line: { color: theme.accent, width: 0.5 },
        },
      };
      const [xaxis, yaxis] = ranges.map((range, n) => ({ title: `t-SNE ${n + 1}`, range, showticklabels: false, showgrid: false }));
      return { traces: [dots], layout: { height, xaxis, yaxis, margin: { l: 26, b: 26 } } };
    },
  };
}

function gridChart(covariate, topics) {
  const [view] = covariate.views, cells = topics.map((topic) => sharesIn(view, topic));
  const bySize = indices(view.placed).sort((a, b) => view.documents[b] - view.documents[a]);
  const rows = isLine(view) || view.kind === "ordered" ? indices(view.placed) : bySize.slice(0, MOST_COLUMNS);
  const columns = rows.flatMap((row) => (row && view.joined?.[row] === false ? [null, row] : [row]));
  const ratio = (cell, { share }) => (isSure(cell, share) ? clamp(Math.log2(cell.value / share), -2, 2) : 0);
  const each = (value) => topics.map((topic, k) => columns.map((row) => (row === null ? null : value(cells[k][row], topic))));
  return {
    title: `All topics by ${viewName(covariate, view)}`,
    subtitle: "A topic's share in each group, as a multiple of its share overall. Grey: its 95% interval includes that.",
    note: rows.length < view.placed ? `These are the ${rows.length} largest of ${count(view.placed + view.omitted)} groups.` : "",
    table: {
      columns: [["Topic"], ...rows.map((row) => [view.labels[row], percent])],
      rows: topics.map((topic, k) => [topic.label, ...rows.map((row) => cells[k][row].value)]),
    },
    attach: opensTopics,
    plot: (theme, width) => {
      const layout = rowLayout(pluck(topics, "label"), width, { height: 15, room: 0.3 });
      const step = Math.ceil((16 * columns.length) / (width - layout.margin.l - 70));
      const named = indices(columns.length).filter((n) => n % step === 0 && columns[n] !== null);
      const short = shortLabels(named.map((n) => view.labels[columns[n]]), 130);
      const t = most(short.map((one) => textWidth(one))) + 34;
      const grid = {
        type: "heatmap", z: each(ratio), zmin: -2, zmax: 2, ygap: 1, xgap: +(columns.length < 60), hoverongaps: false,
        customdata: each((_, topic) => topic.number),
        hovertext: each((cell, topic) => `${escaped(topic.label)}<br>${hoverText(cell, SHARE)}`),
        colorscale: [[0, theme.accent], [0.5, theme.middle], [1, theme.warm]],
        colorbar: {
          thickness: 10, lenmode: "pixels", len: 140, y: 1, yanchor: "top", outlinewidth: 0,
          tickvals: [-2, -1, 0, 1, 2], ticktext: ["≤ ¼", "½", "1", "2", "≥ 4"],
        },
      };
      const xaxis = {
        title: escaped(covariate.name), side: "top", showgrid: false, tickangle: -90, tickvals: named, ticktext: short.map(escaped),
      };
      return { traces: [grid], layout: { ...layout, xaxis, height: layout.height + t - 40, margin: { ...layout.margin, t, r: 62, b: 8 } } };
    },
  };
}

function showOverview() {
  const [query, form, all] = [byId("filter").value, byId("form").value, shownTopics()];
  const found = all.map((topic) => [topic, answering(topic, query)]).filter(([, words]) => words);
  const [topics, hidden] = [pluck(found, 0), wholes().length - all.length];
  fill(byId("matches"),
    query.trim() && [`${found.length} of ${counted(all.length, "topic")} match. `,
      button("Show all", () => showOverview((byId("filter").value = "")))],
    hidden && [" ", el("a", { href: "#curate" }, `${counted(hidden, "topic")} hidden in this page`)]);
  const tiles = () => el("ul", { className: found.length > 60 && !query.trim() ? "tiles dense" : "tiles" },
    found.map(([topic, words]) => tile(topic, words, all[0].share)));
  const chart = () => (form === "map" ? likenessChart(topics) : gridChart(data.covariates[form], topics));
  fill(byId("all-topics"), topics.length && (form ? figure(chart) : tiles()));
  forgetRemovedFigures();
}

function importanceChart() {
  const rows = data.importance.map((one) => ({
    label: one.context, value: one.share, lower: one.share_lower, upper: one.share_upper,
  })).sort((a, b) => b.value - a.value);
  return {
    title: "What each context explains",
    subtitle: "With 95% intervals.",
    table: { columns: [["Context"], ...boundColumns("Share", percent)], rows: rows.map((one) => [one.label, ...bounded(one)]) },
    plot: changePlot(rows, { ...SHARE, title: "Share of the variation in topics" }),
  };
}

function startOverview() {
  byId("form").append(
    ...(data.topics[0].at ? [new Option("A map of their likeness", "map")] : []),
    ...data.covariates.flatMap((one, n) => (one.views[0].placed > 1 ? [new Option(`By ${one.name}`, n)] : [])));
  byId("filter").oninput = byId("form").onchange = showOverview;
  if (byId("importance-chart")) fill(byId("importance-chart"), figure(importanceChart));
}
