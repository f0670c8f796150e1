// One topic: its words, its documents, and its charts.

const WORDS_SHOWN = 20;
let relevance = 1;  // Sievert and Shirley's λ

function wordChart(topic) {
  const score = ([, p, common]) => Math.log(p) - (1 - relevance) * Math.log(common);
  const words = [...topic.words].sort((a, b) => score(b) - score(a)).slice(0, WORDS_SHOWN);
  return {
    title: `${topic.label}: words`,
    subtitle: relevance < 1 ? `Its likeliest and most exclusive words, ranked by relevance with λ = ${relevance}.` : "The likeliest first.",
    note: topic.parts.length > 1 ? "These are rough until the merge is applied to the model." : "",
    table: { columns: [["Word"], ["In the topic", percent], ["In all topics", percent]], rows: words },
    plot: (theme, width) => {
      const bars = (n, name, color, thickness) => ({
        type: "bar", orientation: "h", name, showlegend: true, width: thickness, marker: { color },
        x: words.map((word) => 100 * word[n]), y: indices(words.length),
        hovertext: words.map(([word, p, common]) => `${escaped(word)}<br>${percent(p)} in the topic<br>${percent(common)} in all topics`),
      });
      const layout = { ...rowLayout(pluck(words, 0), width, { height: 19 }), barmode: "overlay" };
      return {
        traces: [bars(1, "in the topic", theme.band, 0.76), bars(2, "in all topics", theme.accent, 0.26)],
        layout: { ...layout, xaxis: { title: "Share of the words", ticksuffix: "%" } },
      };
    },
  };
}

function relevanceSlider(update) {
  const slider = el("input", {
    type: "range", min: 0, max: 1, step: 0.1, value: relevance, "aria-label": "Weight of frequent against exclusive words",
    oninput: () => update((relevance = +slider.value)),
  });
  return el("span", {}, "Exclusive ", slider, " Frequent");
}

function quotation({ text, share, details }, topic) {
  const own = new Set(topic.words.slice(0, 30).flatMap(([word]) => folded(word).split(/[ _]/)));
  const pieces = text.split(/([\p{L}\p{M}\p{N}]+)/u).map((one) => (own.has(folded(one)) ? el("mark", {}, one) : one));
  return el("blockquote", {}, el("p", { dir: "auto" }, pieces),
    el("small", {}, el("b", {}, `${Math.round(100 * share)}%`), details.map((one) => [" · ", el("bdi", {}, one)])));
}

function relatives(topic, key, heading) {
  const others = topic.parts.flatMap((part) => part[key]).map(([number, strength]) => [topicOf(number), strength])
    .filter(([one], n, all) => one !== topic && !one.hidden && pluck(all, 0).indexOf(one) === n);
  return others.length && [el("h3", {}, heading), el("p", { className: "words" },
    others.map(([one, strength]) => el("span", {}, topicLink(one), el("small", {}, ` ${strength.toFixed(2)}`))))];
}

const topicMenu = (topic, open) =>
  menu(wholes().filter((one) => !one.hidden || one === topic).map((one) => [one.number, one.label]),
    topic.number, open, { id: "topic-menu", "aria-label": "Topic" });

function showTopic(number) {
  const topics = shownTopics(), topic = topicOf(number) ?? topics[0] ?? wholes()[0];
  const open = (other) => (location.hash = `#topic-${other}`);
  const step = (label, by) => {
    const other = topics.at((topics.indexOf(topic) + by) % topics.length) ?? topic;
    return button(label, () => open(other.number), { id: `${label.toLowerCase()}-topic` });
  };
  const heading = el("h2", { dir: "auto", tabIndex: -1 }, topic.title);
  const renamed = ({ title, label }) => {
    [heading.textContent, byId("topic-menu").selectedOptions[0].text] = [title, label];
  };
  const name = Object.assign(nameBox(topic, renamed), {
    onchange: () => byId("topic").querySelectorAll("figure").forEach((one) => one.update()),
  });
  const merged = topic.parts.length > 1 && ` · merged from ${pluck(topic.parts, "number").join(", ")}`;
  const answers = intact(topic.number) ? answersOn(topic) : [];
  fill(byId("topic"),
    el("div", { className: "controls" }, step("Previous", -1), topicMenu(topic, open), step("Next", 1), name),
    el("p", { className: "kicker" }, `Topic ${topic.number} · ${percent(topic.share)} of the average document`, merged, topic.hidden && " · hidden"),
    heading,
    topic.unstable && el("p", { className: "caution" }, "This topic rests on little text or shares its words with others. A fit to other documents may not find it again."),
    el("div", { className: "charts" },
      figure(() => wordChart(topicOf(topic.number)), relevanceSlider),
      el("div", { className: "about" },
        el("h3", {}, "Most exclusive words"),
        el("p", { className: "words exclusive", dir: "auto" }, topic.exclusive.slice(0, 12).map((word) => el("span", {}, word))),
        topic.quotes.length && [el("h3", {}, "Typical texts, and the topic's share in each"), topic.quotes.map((one) => quotation(one, topic))],
        relatives(topic, "alike", "Topics with like words (overlap)"),
        relatives(topic, "together", "Topics in the same documents (correlation)")),
      data.covariates.map((covariate) => shareFigures(covariate, topic)), answers),
    data.covariates.length && note("The charts are not adjusted for one another, and each has its own scale. Among many groups, some stand out by chance. To judge two groups, ",
      el("a", { href: "#compare" }, "compare them"), ": intervals may overlap though the difference is clear."));
}
