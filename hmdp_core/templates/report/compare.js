// Two groups of documents, and every topic's difference between them.
//
// The address holds the choice, as in #compare?by=0&scale=month&a=1-12&b=rest. Its numbers are nodes.

const REST = "rest", MOST_LISTED = 200;
const isRanged = (view) => view.additive && ["time", "number", "steps", "ordered"].includes(view.kind);
const comparable = (view) => view.labels.length > 1;

function rowsFrom(view, text) {
  const ranges = text.split(",").filter(Boolean).map((one) => one.split("-").map(Number));
  const rows = indices(view.labels.length)
    .filter((row) => ranges.some(([low, high = low]) => low <= view.nodes[row] && view.nodes[row] <= high));
  return view.additive ? rows : rows.slice(0, 1);
}

/** What the address asks for. By default, the first two groups or the two halves of a line. */
function choiceIn(asked) {
  const covariate = [data.covariates[asked.get("by")], ...data.covariates].find((one) => one?.views?.some(comparable));
  const views = covariate.views.filter(comparable), view = views.find((one) => one.scale === asked.get("scale")) ?? views[0];
  const [placed, half] = [indices(view.placed), view.placed >> 1];
  const usual = isRanged(view) && half ? [placed.slice(half), placed.slice(0, half)] : [[0], [1]];
  const side = (key, n) => (asked.has(key) ? rowsFrom(view, asked.get(key)) : usual[n]);
  return { covariate, view, a: side("a", 0), b: asked.get("b") === REST && view.additive ? REST : side("b", 1) };
}

function addressOf({ covariate, view, a, b }) {
  const spelt = (rows) => (rows === REST ? REST : rows.map((row) => view.nodes[row]).join(",")
    .replace(isRanged(view) && isRun(rows) ? /,.*,/ : /^$/, "-"));
  const asked = { by: data.covariates.indexOf(covariate), scale: view.scale, ...(a && { a: spelt(a) || ",", b: spelt(b) || "," }) };
  return `#compare?${new URLSearchParams(asked)}`;
}

const isRun = (rows) => rows.length > 1 && rows.at(-1) - rows[0] === rows.length - 1;

function groupName(view, rows) {
  if (rows === REST) return "all others";
  const labels = rows.map((row) => view.labels[row]);
  if (isRanged(view) && isRun(rows)) return `${labels[0].split(" to ")[0]} to ${labels.at(-1).split(" to ").at(-1)}`;
  return labels.length > 3 ? `${labels.slice(0, 2).join(", ")} and ${labels.length - 2} more` : labels.join(", ");
}

/** The chart of a comparison, or else why there is none. */
function comparisonChart({ covariate, view, a, b: asked }) {
  const others = [...indices(view.placed), ...(view.omitted ? [view.labels.length] : [])];
  const b = asked === REST ? others.filter((row) => !a.includes(row)) : asked;
  if (!a.length || !b.length) return "Choose something for each group.";
  const shared = a.find((row) => b.includes(row));
  if (shared !== undefined) return `Both groups hold ${view.labels[shared]}. Take it out of one.`;
  // Where documents are not independent, Python has compared the documents themselves.
  const nodes = [a, b].map(([row]) => view.nodes[row]), sign = Math.sign(nodes[1] - nodes[0]);
  const pair = a.length + b.length === 2 && view.pairs[sign > 0 ? nodes : nodes.reverse()];
  if (pair?.error) return `These groups cannot be compared: ${pair.error}.`;
  const exact = pair && floats(pair.values);
  const rows = differencesIn(view, a, b).map((one) => {
    const [value, ...ends] = exact && one.topic.parts.length === 1
      ? indices(3).map((n) => sign * exact[3 * one.topic.place + n]) : bounded(one);
    return { ...one, label: one.topic.label, value, lower: least(ends), upper: most(ends) };
  }).sort((x, y) => y.value - x.value);
  const [names, sizes] = [[groupName(view, a), groupName(view, asked)], [a, b].map((some) => sum(some.map((row) => view.documents[row])))];
  const gaps = [a, asked].some((some) => some !== REST && isRanged(view) && isRun(some) &&
    view.ranks[some.at(-1)] - view.ranks[some[0]] >= some.length);
  const rough = !view.additive && (!exact || rows.some((one) => one.topic.parts.length > 1));
  return {
    title: `${covariate.name}: ${names[0]} against ${names[1]}`,
    subtitle: `Each topic's share in A (${counted(sizes[0], "document")}) less that in B (${count(sizes[1])}), with its 95% interval. ` +
      `${rows.filter((one) => isSure(one)).length} of ${rows.length} exclude zero; chance alone would give about ${rounded(0.05 * rows.length)}.`,
    note: [
      covariate.clock && `Clock: ${covariate.clock}.`,
      gaps && "Small groups that the page lacks are left out.",
      rough && `${exact ? "For merged topics, the" : "The"} two groups are taken to share no ${data.cluster ?? "document"}; the method difference allows for those that they do share.`,
    ].filter(Boolean).join(" "),
    table: {
      columns: [["Topic"], ["Share in A", percent], ["Share in B", percent], ...boundColumns("Difference", points)],
      rows: rows.map((one) => [one.label, ...one.shares, ...bounded(one)]),
    },
    plot: changePlot(rows, { ...POINTS, title: "A less B, in points" }),
    attach: opensTopics,
  };
}

function rangePicker(view, rows, chosen) {
  const choices = indices(view.labels.length).map((row) => [row, view.labels[row]]);
  const ends = [rows[0] ?? 0, rows.at(-1) ?? 0];
  const boxes = ends.map((end, n) => menu(choices, end, (row) => {
    ends[n] = +row;
    // Documents without a value lie in no range.
    if (ends[0] > ends[1] || most(ends) >= view.placed) ends[1 - n] = boxes[1 - n].selectedIndex = +row;
    chosen(indices(ends[1] - ends[0] + 1).map((step) => ends[0] + step));
  }));
  return [labelled("From", boxes[0]), labelled("To", boxes[1])];
}

function listPicker(view, rows, chosen, name) {
  const list = el("div", { className: "levels" });
  const item = (row) => el("label", {},
    el("input", {
      type: view.additive ? "checkbox" : "radio", name, checked: rows.includes(row),
      onchange: ({ target }) => {
        const others = view.additive ? rows.filter((one) => one !== row) : [];
        chosen((rows = target.checked ? [...others, row].sort((x, y) => x - y) : others));
      },
    }), el("bdi", {}, view.labels[row]), el("small", {}, count(view.documents[row])));
  const find = (query) => {
    const found = indices(view.labels.length).filter((row) => !rows.includes(row) && matches(view.labels[row], query));
    const listed = [...rows, ...found.slice(0, MOST_LISTED)];
    fill(list, (view.labels.length > MOST_ROWS && view.kind !== "cycle" ? listed : listed.sort((x, y) => x - y)).map(item),
      found.length > MOST_LISTED && el("small", {}, `Search to find ${count(found.length - MOST_LISTED)} more.`));
  };
  find("");
  return [view.labels.length > 8 && searchBox("Find a level", find), list];
}

function showComparison(asked) {
  const choice = choiceIn(asked), { covariate, view } = choice, result = el("div", { id: "comparison" });
  const compare = () => {
    const chart = comparisonChart(choice);
    fill(result, chart.title ? figure(() => chart) : el("p", { className: "caution", role: "alert" }, chart));
    forgetRemovedFigures();
  };
  const choose = (key, rows) => {
    choice[key] = rows;
    history.replaceState(null, "", addressOf(choice));
    compare();
  };
  const picker = (key) => {
    let own = choice[key] === REST ? [+!choice.a.includes(1)] : choice[key];
    const inputs = el("div", { className: "picker", hidden: choice[key] === REST },
      (isRanged(view) ? rangePicker : listPicker)(view, own, (rows) => choose(key, (own = rows)), key));
    const rest = key === "b" && view.additive && el("label", {}, el("input", {
      type: "checkbox", checked: choice.b === REST,
      onchange: ({ target }) => choose("b", (inputs.hidden = target.checked) ? REST : own),
    }), " All others");
    return el("fieldset", { id: `group-${key}` }, el("legend", {}, `Group ${key.toUpperCase()}`), rest, inputs);
  };
  const open = (one, scale) => (location.hash = addressOf({ covariate: one, view: scale ?? one.views.find(comparable) }));
  const choices = (all, can, key) => all.flatMap((one, n) => (can(one) ? [[n, one[key]]] : []));
  fill(byId("comparing"),
    el("div", { className: "choices" },
      labelled("Groups of", menu(choices(data.covariates, (one) => one.views.some(comparable), "name"),
        data.covariates.indexOf(covariate), (n) => open(data.covariates[n]), { id: "compare-by" })),
      covariate.views.length > 1 && labelled("By", menu(choices(covariate.views, comparable, "by"),
        covariate.views.indexOf(view), (n) => open(covariate, covariate.views[n]), { id: "compare-scale" })),
      picker("a"), picker("b")),
    result);
  compare();
}
