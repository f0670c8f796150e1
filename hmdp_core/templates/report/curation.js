// The reader's names, merges and hidden topics: kept in the browser, and saved as a file.

data.topics.forEach((topic, place) => (topic.place = place));
const original = new Map(data.topics.map((topic) => [topic.number, topic]));
const embedded = byId("curation").textContent;
// A copy that was saved with other names is another document.
const STORE = `hmdp ${data.model} ${embedded}`;
let curation = JSON.parse(embedded);  // {names: {topic: text}, into: {part: topic}, hidden: {topic: bool}}
let unsaved = false, cachedWholes = null;

function restoreCuration() {
  try {
    curation = JSON.parse(localStorage.getItem(STORE) ?? embedded);
  } catch {}  // the browser may forbid storage, which `revise` then says
  cachedWholes = null;
}

function revise(change) {
  change(curation);
  cachedWholes = null;
  try {
    localStorage.setItem(STORE, JSON.stringify(curation));
  } catch {
    [unsaved, byId("unsaved").hidden] = [true, false];
  }
  dispatchEvent(new Event("curated"));
}

const wholeOf = (number) => (original.has(curation.into[number]) ? wholeOf(curation.into[number]) : number);
const firstWords = (topic, n) => topic.words.slice(0, n).map(([word]) => word).join(", ");

/** A word that a part does not list counts for nothing there, so the odds are lower bounds. */
function mergedWords(parts, share) {
  const words = new Map();
  for (const part of parts) {
    for (const [word, p, common] of part.words) {
      words.set(word, [word, (words.get(word)?.[1] ?? 0) + (p * part.share) / share, common]);
    }
  }
  return [...words.values()].sort((a, b) => b[1] - a[1]);
}

function joined(parts) {
  const share = sum(parts.map((one) => one.share)), [first] = parts;
  const alternately = (key) => indices(most(parts.map((one) => one[key].length)))
    .flatMap((n) => parts.flatMap((one) => one[key].slice(n, n + 1)));
  const merged = parts.length > 1 && {
    words: mergedWords(parts, share || 1),
    exclusive: [...new Set(alternately("exclusive"))].slice(0, first.exclusive.length),
    quotes: alternately("quotes").slice(0, 6),
    unstable: false,
  };
  const names = parts.flatMap((one) => [curation.names[one.number]?.trim(), one.name]);
  const topic = { ...first, ...merged, parts, share, name: names.find(Boolean) ?? "" };
  const title = topic.name || firstWords(topic, 3);
  return { ...topic, title, label: `${topic.number} ${title}`, hidden: !!curation.hidden[first.number] };
}

/** The topics after merging, the largest first. The first of a topic's parts gives its number. */
function wholes() {
  if (cachedWholes) return cachedWholes;
  const parts = new Map(data.topics.map((one) => [one.number, [one]]));
  for (const one of data.topics.filter(({ number }) => wholeOf(number) !== number)) {
    parts.get(wholeOf(one.number)).push(one);
    parts.delete(one.number);
  }
  return (cachedWholes = [...parts.values()].map(joined).sort((a, b) => b.share - a.share));
}

const shownTopics = () => wholes().filter((one) => !one.hidden);
const topicOf = (number) => wholes().find((one) => one.number === wholeOf(number));
const topicLink = (topic) => el("a", { href: `#topic-${topic.number}` }, el("bdi", {}, topic.label));

/** The topic, unless the reader has merged or hidden it: what Python found of it still holds. */
function intact(number) {
  const topic = topicOf(number);
  return topic?.parts.length === 1 && !topic.hidden ? topic : null;
}

/** Why `curate` would refuse these changes, if it would. */
function objection() {
  const names = wholes().map((one) => one.name).filter(Boolean);
  const twice = names.find((name, n) => names.indexOf(name) < n);
  if (twice) return `Two topics are named “${twice}”. Merge them, or rename one.`;
  return shownTopics().length ? "" : "All topics are hidden. Show at least one.";
}

function curationFile() {
  const numbers = (topics) => topics.map((one) => one.number);
  return {
    names: Object.fromEntries(wholes().filter((one) => one.name).map((one) => [one.number, one.name])),
    merge: wholes().filter((one) => one.parts.length > 1).map((one) => numbers(one.parts)),
    hide: numbers(wholes().filter((one) => one.hidden)),
  };
}

/** Adds a file's changes to those in the page, or throws and changes nothing. */
function takeCuration(file) {
  const { names = {}, merge = [], hide = [], ...others } = file ?? { file };
  if (typeof file !== "object" || Array.isArray(file) || Object.keys(others).length ||
      !Object.values(names).every((name) => typeof name === "string") ||
      ![merge, hide].every(Array.isArray) || !merge.every(Array.isArray)) {
    throw new Error('it must have only "names", "merge" and "hide", as the page saves it');
  }
  const numberOf = (key) => {
    const found = wholes().find((one) => one.name && one.name === key) ?? original.get(/^\d+$/.test(key) && +key);
    if (!found) throw new Error(`this page has no topic ${JSON.stringify(key)}`);
    return found.number;
  };
  const named = Object.entries(names).map(([key, name]) => [numberOf(key), name]);
  const [groups, hidden] = [merge.map((parts) => parts.map(numberOf)), hide.map(numberOf)];
  revise((state) => {
    for (const [whole, ...parts] of groups) {
      for (const part of parts) if (wholeOf(part) !== wholeOf(whole)) state.into[wholeOf(part)] = wholeOf(whole);
    }
    for (const [number, name] of named) state.names[wholeOf(number)] = name;
    for (const number of hidden) state.hidden[wholeOf(number)] = true;
  });
}

function pageWithCuration() {
  const page = pristine.cloneNode(true);
  page.querySelector("#curation").textContent = JSON.stringify(curation).replaceAll("<", "\\u003c");
  return `<!DOCTYPE html>\n${page.outerHTML}`;
}
