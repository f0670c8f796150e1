// Shares and differences with their intervals, from sums by group. The page must reckon without
// Python, so this repeats analysis/intervals.py and the merging of sums; the tests compare them.

const Z = 1.959963984540054;
const PRIOR_OBSERVATIONS = 3;
const errors = Object.fromEntries(Object.entries(data.errors ?? {}).map(([x, one]) => [x, floats(one)]));

/** Student's quantile for 97.5%, by the Cornish-Fisher expansion. The freedom is at least 6. */
function studentQuantile(freedom) {
  const terms = [[4, 1, 1], [96, 3, 16, 5], [384, -15, 17, 19, 3], [92160, -945, -1920, 1482, 776, 79]];
  return Z + sum(terms.map(([divisor, ...factors], n) =>
    sum(factors.map((factor, k) => factor * Z ** (2 * k + 1))) / divisor / freedom ** (n + 1)));
}

/** The sum of a matrix of the page's topics over all pairs of these parts. */
function blockSum(matrix, parts, weight = () => 1) {
  const entry = (a, b) => matrix[a.place * data.topics.length + b.place] * weight(a) * weight(b);
  return sum(parts.flatMap((a) => parts.map((b) => entry(a, b))));
}

function mergedSizeVariance(parts) {
  const disputed = (some) => {
    const tokens = sum(some.map((one) => errors.tokens[one.place]));
    return ((tokens - blockSum(errors.confusion, some)) / Math.max(tokens, 1e-6)) ** 2 / 12;
  };
  const added = (variance) => sum(parts.map((x) => errors.shares[x.column] * variance(x) ** 0.5)) ** 2;
  const before = Math.max(added((one) => disputed([one])), 1e-30);
  return (added((one) => errors.sizeVariance[one.column]) * disputed(parts)) / before;
}

/** Adds the parts' sums to the first one's. */
function mergeSums({ groups, dispersion, sizeVariance }, parts) {
  const room = (some) => Math.max(blockSum(errors.room, some), 1e-9);
  const variance = blockSum(errors.correlation, parts, (x) => (dispersion[x.column] * room([x])) ** 0.5);
  const [whole, columns] = [Math.max(variance, 1e-12) / room(parts), parts.map((one) => one.column)];
  const usual = (mean) => clamp(mean, 1e-3, 1 - 1e-3) * (1 - clamp(mean, 1e-3, 1 - 1e-3));
  for (const { means, squares } of groups) {
    const mean = sum(columns.map((k) => means[k]));
    const ratio = (whole * usual(mean)) / sum(columns.map((k) => dispersion[k] * usual(means[k])));
    [means[columns[0]], squares[columns[0]]] = [mean, ratio * sum(columns.map((k) => squares[k]))];
  }
  [dispersion[columns[0]], sizeVariance[columns[0]]] = [whole, mergedSizeVariance(parts)];
}

const sumsByView = new WeakMap();

/** A view's sums, under the reader's merges. Arrays have a column for each topic in use. */
function sumsOf(view) {
  const merges = wholes().map((one) => one.parts).filter((parts) => parts.length > 1);
  const key = JSON.stringify(merges.map((parts) => parts.map((one) => one.number)));
  if (sumsByView.get(view)?.key === key) return sumsByView.get(view);
  const [means, scatter, width] = [floats(view.means), floats(view.scatter), errors.shares.length];
  const row = (values, n) => [...values.subarray(n * width, (n + 1) * width)];
  const gone = new Set(merges.flatMap((parts) => parts.slice(1).map((one) => one.column)));
  const sums = {
    key,
    groups: view.scored.map((size, n) => ({
      size, means: row(means, n), squares: row(scatter, n).map((x) => x * x),
    })),
    dispersion: [...floats(view.dispersion)],
    sizeVariance: [...errors.sizeVariance],
    columns: indices(width).filter((k) => !gone.has(k)),
  };
  for (const parts of merges) mergeSums(sums, parts);
  sumsByView.set(view, sums);
  return sums;
}

function pooled(groups) {
  const size = sum(groups.map((one) => one.size));
  const means = groups[0].means.map((_, k) => sum(groups.map((x) => x.size * x.means[k])) / size);
  const squares = means.map((mean, k) =>
    sum(groups.map((one) => one.squares[k] + one.size * (one.means[k] - mean) ** 2)));
  return { size, means, squares };
}

/** A group's shares, and how far sampling lets the truth lie below and above each. */
function margins({ dispersion, columns }, { size, means, squares }) {
  const freedom = size - 1 + PRIOR_OBSERVATIONS;
  const reach = studentQuantile(freedom + PRIOR_OBSERVATIONS) ** 2 / size;
  const [shares, below, above, weights] = indices(4).map(() => new Float64Array(means.length));
  for (const k of columns) {
    const [centre, observed] = [clamp(means[k], 0, 1), squares[k] / Math.max(size - 1, 1)];
    const expected = dispersion[k] * centre * (1 - centre);
    const variance = ((size - 1) * observed + PRIOR_OBSERVATIONS * expected) / freedom;
    const bend = reach * dispersion[k], tilt = bend * (0.5 - centre);
    const root = Math.sqrt(tilt ** 2 + (1 + bend) * reach * variance);
    [below[k], above[k]] = [(root - tilt) / (1 + bend), (root + tilt) / (1 + bend)];
    weights[k] = variance + 1e-9;
  }
  let [total, weight, cut] = [0, 0, -Infinity];  // onto the simplex
  for (const k of [...columns].sort((a, b) => means[b] / weights[b] - means[a] / weights[a])) {
    cut = Math.max(cut, ((total += means[k]) - 1) / (weight += weights[k]));
  }
  for (const k of columns) shares[k] = Math.max(means[k] - cut * weights[k], 0);
  return { shares, below, above };
}

function topicVariance(size, value, mean, weight) {
  const x = value.map((one, k) => one - (weight * mean[k]) / 2);
  const dot = (a, b) => size.reduce((total, one, k) => total + one * a[k] * b[k], 0);
  const [xx, xm, mm] = [dot(x, x), dot(x, mean), dot(mean, mean)];
  return value.map((one, k) => {
    const own = size[k] * one * (one - 4 * x[k] * mean[k]);
    return Math.max(own + x[k] ** 2 * mm + 2 * x[k] * mean[k] * xm + mean[k] ** 2 * xx, 0);
  });
}

/** A topic's share in each named group of a view. */
function sharesIn(view, topic) {
  const sums = sumsOf(view), k = topic.column;
  sums.margins ??= view.labels.map((_, row) => {
    const found = margins(sums, sums.groups[row]);
    return { ...found, variance: topicVariance(sums.sizeVariance, found.shares, found.shares, 1) };
  });
  return sums.margins.map(({ shares, below, above, variance }, row) => ({
    row,
    label: view.labels[row],
    documents: view.documents[row],
    value: shares[k],
    lower: Math.max(shares[k] - Math.hypot(below[k], Z * variance[k] ** 0.5), 0),
    upper: Math.min(shares[k] + Math.hypot(above[k], Z * variance[k] ** 0.5), 1),
  }));
}

/** For each topic, its share in the rows `a` of a view less that in the rows `b`. */
function differencesIn(view, a, b) {
  const sums = sumsOf(view);
  const [first, second] = [a, b].map((rows) => margins(sums, pooled(rows.map((n) => sums.groups[n]))));
  const value = first.shares.map((share, k) => share - second.shares[k]);
  const mean = first.shares.map((share, k) => (share + second.shares[k]) / 2);
  const variance = topicVariance(sums.sizeVariance, value, mean, 0);
  return shownTopics().map((topic) => {
    const k = topic.column, ofTopics = Z * variance[k] ** 0.5;
    return {
      topic,
      shares: [first.shares[k], second.shares[k]],
      value: value[k],
      lower: Math.max(value[k] - Math.hypot(first.below[k], second.above[k], ofTopics), -1),
      upper: Math.min(value[k] + Math.hypot(first.above[k], second.below[k], ofTopics), 1),
    };
  });
}
