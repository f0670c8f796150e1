// The page's data, and small tools. Users' text only ever becomes text nodes.

// Before anything is drawn, so that a saved copy starts as this page did.
const pristine = document.documentElement.cloneNode(true);
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const indices = (count) => [...Array(count).keys()];
const sum = (values) => values.reduce((a, b) => a + b, 0);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const quantile = (values, p) => [...values].sort((a, b) => a - b)[Math.round(p * (values.length - 1))];
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const floats = (base64) => new Float32Array(bytes(base64).buffer);

// As report/wording.py spells them.
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share < 5e-5 ? "0%" : `${(100 * share).toFixed(share < 0.01 ? 2 : 1)}%`);
const signed = (text) => (text.startsWith("-") ? text : `+${text}`);
const points = (x) => signed(Math.abs(x) >= 0.01 ? (100 * x).toFixed(1) : (100 * x).toPrecision(2));
const rounded = (value) => String(+value.toPrecision(2));

/** For searching: without case and accents. */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const termsOf = (query) => folded(query).split(/[\s,]+/).filter(Boolean);
const matches = (text, query) => termsOf(query).every((term) => folded(text).includes(term));

/** An element. Keys with a hyphen are attributes, and the others properties. */
function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  fill(node, ...children);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-")) node.setAttribute(key, value);
    else node[key] = value;
  }
  return node;
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
}

const button = (label, onclick, more = {}) => el("button", { type: "button", onclick, ...more }, label);
const labelled = (label, control) => el("label", {}, el("span", {}, label), control);
const note = (...children) => el("p", { className: "lead" }, children);

/** A menu of [value, text] pairs. */
function menu(choices, value, onchange, more = {}) {
  const options = choices.map(([one, text]) => new Option(text, one, false, `${one}` === `${value}`));
  return el("select", { onchange: (event) => onchange(event.target.value), ...more }, options);
}

function searchBox(label, oninput) {
  const more = { placeholder: label, "aria-label": label };
  return el("input", { type: "search", oninput: (event) => oninput(event.target.value), ...more });
}

/** A column is [heading, format], and one without a format holds text. */
function tableOf(caption, { columns, rows }) {
  const style = (n) => (columns[n][1] ? "number" : "");
  const cell = (value, n) =>
    el(n ? "td" : "th", { className: style(n), dir: "auto", ...(n ? {} : { scope: "row" }) },
      value === null ? "" : (columns[n][1] ?? String)(value));
  const headings = columns.map(([text], n) => el("th", { scope: "col", className: style(n) }, text));
  return el("table", { className: "bars", "aria-label": caption },
    el("thead", {}, el("tr", {}, headings)),
    el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell)))));
}

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
