// Which part of the page is shown, on the screen and in print.

const PRINT_WIDTH = 680, MOST_PRINTED_ROWS = 1.3 * PRINT_WIDTH;
const VIEWS = {
  findings: showOverview,
  topic: (_, number) => showTopic(+number),
  compare: showComparison,
  effects: showEffects,
  wording: showWording,
  curate: showEditor,
};
let shownView = null;

/** Sentences from Python take the reader's names. Those on merged or hidden topics no longer hold. */
function renameInFindings() {
  for (const link of document.querySelectorAll("a[data-topic]")) {
    const topic = intact(+link.dataset.topic);
    link.closest("[data-of-topic]").hidden = !topic;
    if (topic) link.firstElementChild.textContent = topic.title;
  }
  byId("outdated").hidden = !document.querySelector("#findings li[data-of-topic][hidden]");
}

/** Shows what the address names: a view, or a section in one. */
function show() {
  const [, name, number, query] = location.hash.match(/^#?(.*?)(?:-(\d+))?(?:\?(.*))?$/);
  const view = byId(name)?.closest("main > section") ?? byId("findings");
  for (const one of document.querySelectorAll("main > section")) one.classList.toggle("away", one !== view);
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${view.id}`);
  VIEWS[view.id]?.(new URLSearchParams(query), number);
  forgetRemovedFigures();
  shownView = view;
  return view.contains(byId(name)) && byId(name) !== view ? byId(name) : null;
}

function navigate() {
  const [before, focused] = [shownView, document.activeElement.id], section = show();
  if (section) return section.scrollIntoView();
  const control = before === shownView && byId(focused);
  (control || shownView.querySelector("h2")).focus({ preventScroll: true });
  scrollTo(0, Math.min(scrollY, byId("views").offsetTop - document.querySelector("nav").offsetHeight));
}

/** The charts of the findings that still hold, and then those of the open view. */
function printedCharts() {
  const ofFindings = [...document.querySelectorAll("#findings li:not([hidden]) a[data-chart]")].map((link) => {
    const { covariate, view } = choiceIn(new URLSearchParams(link.hash.split("?")[1]));
    return shareChart(covariate, view.scale === "halves" ? covariate.views[0] : view, topicOf(+link.dataset.chart));
  });
  const open = [...figures].filter(([node]) => shownView.id !== "findings" && shownView.contains(node));
  return [...ofFindings, ...pluck(open, 1)];
}

function preparePrint() {
  const rows = shownTopics().map((one) => [one.number, one.name, firstWords(one, 10), one.share]);
  const table = { columns: [["Topic", String], ["Name"], ["Likeliest words"], ["Share", percent]], rows };
  if (!rows.some(([, name]) => name)) for (const row of [table.columns, ...rows]) row.splice(1, 1);
  fill(byId("printed"), el("h2", {}, "All topics"), tableOf("All topics", table));
  printedCharts().forEach((chart, n) => {
    const [node, plot] = [el("div"), plotOf(chart, THEMES.light, PRINT_WIDTH)];
    // A chart of very many rows would be cut at the foot of the page.
    const content = plot.layout.height > MOST_PRINTED_ROWS ? tableOf(chart.title, chart.table) : node;
    byId("printed").append(n ? "" : el("h2", {}, "Charts"), el(content === node ? "figure" : "div", {}, el("figcaption", {}, captionOf(chart)), content));
    if (content === node) Plotly.newPlot(node, { ...plot, config: { staticPlot: true } });
  });
}

restoreCuration();
startOverview();
startEditor();
renameInFindings();
show();
addEventListener("hashchange", navigate);
addEventListener("curated", renameInFindings);
addEventListener("storage", ({ key }) => {  // the same page in another tab
  if (key !== STORE) return;
  restoreCuration();
  renameInFindings();
  show();
});
addEventListener("beforeprint", preparePrint);
addEventListener("afterprint", () => fill(byId("printed")));
darkness.addEventListener("change", () => [...figures.keys()].forEach(draw));
