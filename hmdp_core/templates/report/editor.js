// The controls with which the reader names, merges and hides topics.

function nameBox(topic, after = () => {}) {
  return el("input", {
    type: "text", dir: "auto", maxLength: 200, id: `name-${topic.number}`,
    value: curation.names[topic.number] ?? topic.name,
    placeholder: original.get(topic.number).name || "Name",
    "aria-label": `Name of topic ${topic.number}`,
    oninput: (event) => {
      revise((state) => (state.names[topic.number] = event.target.value));
      after(topicOf(topic.number));
    },
  });
}

/** Draws the view again, and leaves the keyboard where it was. */
function reviseAndShow(change) {
  const focused = document.activeElement.id;
  revise(change);
  show();
  (byId(focused) ?? byId("save-curation"))?.focus({ preventScroll: true });
}

function mergeBox(topic) {
  const more = { id: `merge-${topic.number}`, "aria-label": `Merge topic ${topic.number} into` };
  const box = menu([["", "Merge into…"]], "", (into) => (confirmation.hidden = into === ""), more);
  // Arrow keys change a closed menu's value, so choosing is not yet merging.
  const confirmation = button("Merge", () => {
    reviseAndShow((state) => (state.into[topic.number] = +box.value));
    byId(`part-${topic.number}`).focus();
  }, { hidden: true });
  // All menus at once would have 40,000 options.
  box.onfocus = box.onpointerdown = () => {
    const others = box.length > 1 ? [] : wholes().filter((one) => one.number !== topic.number);
    box.append(...others.map((one) => new Option(one.label, one.number)));
  };
  return el("span", { className: "merging" }, box, confirmation);
}

function editorRow(topic) {
  const parted = (part) => button(`Separate ${part.number} ${firstWords(part, 3)}`, () =>
    reviseAndShow((state) => {
      for (const one of topic.parts.slice(1)) state.into[one.number] = topic.number;
      delete state.into[part.number];
    }), { id: `part-${part.number}` });
  const hide = el("input", {
    type: "checkbox", checked: topic.hidden, id: `hide-${topic.number}`,
    "aria-label": `Hide topic ${topic.number}`,
    onchange: () => reviseAndShow((state) => (state.hidden[topic.number] = !topic.hidden)),
  });
  return el("li", { className: topic.hidden ? "hidden" : "" },
    el("div", {},
      el("a", { href: `#topic-${topic.number}` }, el("b", {}, `${topic.number} `), el("bdi", {}, firstWords(topic, 8))),
      el("small", {}, ` ${percent(topic.share)} `), topic.parts.slice(1).map(parted)),
    nameBox(topic), mergeBox(topic), el("label", {}, hide, " Hide"));
}

function showEditor() {
  fill(byId("editor"), wholes().map(editorRow));
  tellObjection();
}

function tellObjection() {
  byId("objection").textContent = objection();
  byId("save-curation").disabled = !!objection();
}

function startEditor() {
  const save = (...file) => {
    download(...file);
    unsaved = false;
  };
  byId("save-curation").onclick = () =>
    save("curation.json", `${JSON.stringify(curationFile(), null, 2)}\n`, "application/json");
  byId("save-page").onclick = () => save("report-named.html", pageWithCuration(), "text/html");
  byId("clear-curation").onclick = () =>
    confirm("Remove all names, merges and hidden topics that were set in this page?") &&
    reviseAndShow((state) => Object.assign(state, { names: {}, into: {}, hidden: {} }));
  byId("open-curation").onclick = () => byId("curation-file").click();
  byId("curation-file").onchange = async ({ target }) => {
    const [file] = target.files;
    try {
      takeCuration(JSON.parse(await file.text()));
      show();
    } catch (error) {
      byId("objection").textContent = `${file.name} was not taken: ${error.message}.`;
    }
    target.value = "";
  };
  addEventListener("curated", tellObjection);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
