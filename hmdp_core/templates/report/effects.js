// The answers to --effect and --wording. Python has found them, so a merge in the page voids them.

const FALSE_DISCOVERIES = 0.05;
const LOG_RATIO = { title: "Log of the ratio of rates", format: (x) => signed(x.toFixed(2)), factor: 1 };
const tested = (label, [, value, lower, upper, q]) => ({ label, value, lower, upper, q });

function testedChart(rows, unit, heading) {
  return {
    table: {
      columns: [[heading], ...boundColumns("Estimate", unit.format), ["q", rounded]],
      rows: rows.map((one) => [one.label, ...bounded(one), one.q]),
    },
    plot: changePlot(rows, unit, (one) => one.q < FALSE_DISCOVERIES),
  };
}

const TESTED = `With 95% intervals. Grey: q is ${FALSE_DISCOVERIES} or more.`;

function termChart({ term, rows }) {
  const kept = rows.filter(([number]) => intact(number)).sort((a, b) => b[1] - a[1]);
  const changes = kept.map((row) => ({ ...tested(topicOf(row[0]).label, row), topic: topicOf(row[0]) }));
  return {
    title: `Effect of ${term}`, subtitle: TESTED, attach: opensTopics, ...testedChart(changes, POINTS, "Topic"),
    note: kept.length < rows.length ? "Topics that are merged or hidden in this page are left out." : "",
  };
}

function effectsOnTopic(topic) {
  const all = data.effects.flatMap(({ term, rows }) => rows.filter(([k]) => k === topic.number).map((row) => tested(term, row)));
  const kept = [...all].sort((a, b) => a.q - b.q).slice(0, MOST_ROWS);
  return {
    title: `${topic.label}: effects`, subtitle: TESTED, ...testedChart(all.filter((one) => kept.includes(one)), POINTS, "Term"),
    note: kept.length < data.nTerms ? `These are ${kept.length} of ${counted(data.nTerms, "term")}, those with the lowest q.` : "",
  };
}

function trendChart(trend, topic) {
  const values = floats(trend.values).subarray(3 * trend.x.length * topic.place);
  const rows = trend.x.map((at, n) => {
    const [x, [value, lower, upper]] = [trend.kind === "time" ? dateText(at) : at, values.subarray(3 * n)];
    const label = trend.kind === "time" ? x.slice(0, 16).replace("T", " ") : `${+x.toPrecision(6)}`;
    return { x, label, value, lower, upper, joined: true };
  });
  const end = axisEnd(rows, topic.share);
  return {
    title: `${topic.label}: trend in ${trend.name}`,
    subtitle: "By the regression, with 95% intervals. Dashed: the share overall.",
    note: cutNote(rows, end),
    table: { columns: [[trend.name], ...boundColumns("Share", percent)], rows: rows.map((one) => [one.label, ...bounded(one)]) },
    plot: linePlot({ series: [{ rows }], xaxis: lineAxis(trend.name, trend), reference: topic.share, end }),
  };
}

function wordingChart(topic) {
  const [a, b] = data.wording.groups, rows = data.wording.topics[topic.number].map((row) => tested(row[0], row));
  return {
    title: `${topic.label}: wording in ${a} against ${b}`,
    subtitle: `Words on the right are commoner in ${a}. ${TESTED}`, ...testedChart(rows, LOG_RATIO, "Word"),
  };
}

const isWorded = (topic) => data.wording?.topics[topic.number]?.length;

/** The figures for one topic. */
function answersOn({ number }) {
  const topic = () => topicOf(number);
  return [
    data.effects?.length && figure(() => effectsOnTopic(topic())),
    data.trends?.map((trend) => figure(() => trendChart(trend, topic()))),
    isWorded(topic()) && figure(() => wordingChart(topic())),
  ];
}

/** A figure with a menu of all that it can show. */
function browsing(name, items, label, chart, first = 0) {
  let item = items[first] ?? items[0];
  const choices = items.map((one, n) => [n, label(one)]);
  return items.length && figure(() => chart(item), (update) =>
    labelled(name, menu(choices, items.indexOf(item), (n) => update((item = items[n])))));
}

const intactTopics = () => shownTopics().filter((one) => intact(one.number));

function showEffects(asked) {
  const first = pluck(data.effects, "term").indexOf(asked.get("term"));
  fill(byId("effect-charts"),
    browsing("Term", data.effects, (one) => one.term, termChart, first),
    data.effects.length < data.nTerms && note(`The page has the ${data.effects.length} of ${count(data.nTerms)} terms with the lowest q; effects.csv has all.`),
    data.trends.map((trend) => browsing("Topic", intactTopics(), (one) => one.label, (topic) => trendChart(trend, topic))));
}

function showWording() {
  const clear = (topic) => data.wording.topics[topic.number].filter((row) => row[4] < FALSE_DISCOVERIES).length;
  const topics = intactTopics().filter(isWorded).sort((a, b) => clear(b) - clear(a));
  fill(byId("wording-chart"), browsing("Topic", topics, (one) => one.label, wordingChart) || note("No topic has enough words in both groups."));
}
