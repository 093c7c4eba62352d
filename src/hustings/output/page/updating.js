// A forecast given a national vote and some winners. This is the arithmetic of
// forecasting/updating.py, which explains it, on the model that reporting/what_if.py packs.
// A race's lead is `lead + exposure · θ` and an error of its own; θ begins with the national swing.

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const mixed = (rows, weights) => rows[0].map((_, j) => total(rows.map((row, i) => weights[i] * row[j])));
const square = (size, cell) => upTo(size).map((i) => upTo(size).map((j) => cell(i, j)));

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function logSum(logs) {
  const top = Math.max(...logs);
  return top + Math.log(total(logs.map((each) => Math.exp(each - top))));
}

function chancesFrom(logs) {
  const whole = logSum(logs);
  return logs.map((each) => Math.exp(each - whole));
}

function cholesky(matrix) {
  const root = square(matrix.length, () => 0);
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = row[j] - dot(root[i], root[j]);
      root[i][j] = i === j ? Math.sqrt(rest) : rest / root[j][j];
    }
  });
  return root;
}

function inverted(matrix) {
  const root = cholesky(matrix);
  const columns = square(root.length, () => 0); // of the root's inverse
  columns.forEach((column, j) => root.forEach((row, i) => (column[i] = ((i === j) - dot(row, column)) / row[i])));
  return square(root.length, (i, j) => dot(columns[i], columns[j]));
}

const logHeight = (z) => -0.5 * (z * z + Math.log(2 * Math.PI));

// log Φ(z), by its power series near zero and by Laplace's continued fraction in the tails.
function logBelow(z) {
  if (z > 2) return Math.log1p(-Math.exp(logBelow(-z)));
  let value = 0;
  if (z < -2) {
    for (let n = 30; n > 0; n--) value = n / (value - z);
    return logHeight(z) - Math.log(value - z);
  }
  for (let n = 41; n > 1; n -= 2) value = ((1 + value) * z * z) / n;
  return Math.log(0.5 + Math.exp(logHeight(z)) * z * (1 + value));
}

// Φ(z) from a table, since every race needs it at every node.
const [REACH, PER_SD] = [6, 128];
const BELOW = Float64Array.from(upTo(2 * REACH * PER_SD + 2), (place) => Math.exp(logBelow(place / PER_SD - REACH)));
function below(z) {
  if (Math.abs(z) >= REACH) return z > 0 ? 1 : 0;
  const place = (z + REACH) * PER_SD;
  const whole = Math.floor(place);
  return BELOW[whole] + (place - whole) * (BELOW[whole + 1] - BELOW[whole]);
}

// The same model, with θ as `mean + root · θ` of another θ.
function shifted(model, mean, root) {
  const moved = (race) => ({ ...race, lead: race.lead + dot(race.exposure, mean), exposure: mixed(root, race.exposure) });
  const chambers = model.chambers.map((chamber) => ({ ...chamber, tieBreak: chamber.tieBreak && moved(chamber.tieBreak) }));
  return { ...model, races: model.races.map(moved), chambers };
}

function givenVote(model, vote) {
  const { lead, exposure, sd } = model.nation;
  const variance = dot(exposure, exposure);
  const whole = variance + sd * sd;
  const mean = exposure.map((each) => (each * (vote - 0.5 - lead)) / whole);
  const root = cholesky(square(exposure.length, (i, j) => (i === j) * (1 + 1e-9) - (exposure[i] * exposure[j]) / whole));
  const shrunk = ((sd / Math.sqrt(whole) - 1) * exposure[0]) / variance;
  const swings = model.swings.map((swing, node) => (swing + shrunk * model.nationSwings[node]) / root[0][0]);
  return { ...shifted(model, mean, root), swings };
}

// A call's log chance, slope and negative curvature, for each scale and each width of error.
function likelihood(model, call, mean, variance) {
  return model.logScales.map((logScale) =>
    model.errors.map(({ width, chance }) => {
      const sd = Math.sqrt((call.sd * width * Math.exp(logScale)) ** 2 + variance);
      const z = (call.side * (call.lead + mean)) / sd;
      const log = logBelow(z);
      const hazard = Math.exp(logHeight(z) - log);
      return { log: log + Math.log(chance), slope: (call.side * hazard) / sd, curvature: (hazard * (hazard + z)) / sd ** 2 };
    }),
  );
}

function withoutStandIn({ precision, shift }, mean, variance) {
  const kept = 1 - precision * variance;
  return [(mean - variance * shift) / kept, variance / kept];
}

// Expectation propagation. Each call is left with its stand-in, and with `scales` given the others.
function propagated(model, calls) {
  const size = model.nation.exposure.length;
  for (let step = 1, before = null; ; step++) {
    const covariance = inverted(square(size, (i, j) => calls.reduce((sum, x) => sum + x.precision * x.exposure[i] * x.exposure[j], +(i === j))));
    const mean = mixed(covariance, upTo(size).map((i) => total(calls.map((x) => x.shift * x.exposure[i]))));
    const cavities = calls.map((x) => withoutStandIn(x, dot(x.exposure, mean), dot(x.exposure, covariance.map((row) => dot(row, x.exposure)))));
    const parts = calls.map((call, i) => likelihood(model, call, ...cavities[i]));
    const byScale = parts.map((scales) => scales.map((widths) => logSum(widths.map(({ log }) => log))));
    const givenAll = model.scaleGrid.map((z, s) => total(byScale.map((logs) => logs[s])) - 0.5 * z * z);
    calls.forEach((call, i) => (call.scales = givenAll.map((log, s) => log - byScale[i][s])));
    const state = mean.map((each, i) => each + covariance[i][i]);
    if (step === model.mostSteps || before?.every((each, i) => Math.abs(each - state[i]) < model.settled)) {
      return { mean, root: cholesky(covariance), scales: chancesFrom(givenAll) };
    }
    before = state;
    calls.forEach((call, i) => {
      const [[centre, variance], each] = [cavities[i], parts[i].flat()];
      const chances = chancesFrom(withScales(parts[i], call));
      const pull = dot(chances, each.map(({ slope }) => slope));
      const bend = Math.max(dot(chances, each.map(({ slope, curvature }) => curvature - slope ** 2)) + pull ** 2, 0);
      call.precision += model.step * (bend / (1 - bend * variance) - call.precision);
      call.shift += model.step * ((pull + centre * bend) / (1 - bend * variance) - call.shift);
    });
  }
}

const withScales = (parts, call) => parts.flatMap((widths, s) => widths.map(({ log }) => log + call.scales[s]));

// A function that carries a standard normal to the swing, in standard deviations of the fit.
function swingQuantiles(model, calls, { mean, root }) {
  const { swingGrid, smoothing } = model;
  const exposures = calls.map((call) => mixed(root, call.exposure));
  const mass = chancesFrom(
    swingGrid.map((z) => {
      const swing = mean[0] + root[0][0] * z;
      const prior = model.swings.map((old, node) => model.logWeights[node] - 0.5 * ((swing - old * Math.sqrt(1 - smoothing ** 2)) / smoothing) ** 2);
      const leftOut = calls.map((call, i) => {
        const [first, ...others] = exposures[i];
        const [centre, variance] = withoutStandIn(call, dot(call.exposure, mean) + z * first, dot(others, others));
        const standIn = (call.shift * centre - 0.5 * call.precision * centre ** 2) / (1 + call.precision * variance);
        return logSum(withScales(likelihood(model, call, centre, variance), call)) - standIn;
      });
      return logSum(prior) + 0.5 * (swing ** 2 - z ** 2) + total(leftOut);
    }),
  );
  return (normal) => {
    let [left, place] = [below(normal), 0];
    while (place < mass.length - 1 && left > mass[place]) left -= mass[place++];
    return swingGrid[place] + (Math.min(left / mass[place] || 0, 1) - 0.5) * (swingGrid[1] - swingGrid[0]);
  };
}

// The chance of each number of seats is `counts`; only its band from `low` to `high` is kept.
function controlAt({ first, worth, dem, tie }, wins, counts) {
  let [sure, low, high] = [0, 0, 0];
  counts.fill(0)[0] = 1;
  for (let race = 0; race < worth.length; race++) {
    const [win, seats] = [wins[first + race], worth[race]];
    if (win > 1 - 1e-6) sure += seats;
    else if (win > 1e-6) {
      for (let won = high; won >= low; won--) {
        counts[won + seats] += win * counts[won];
        counts[won] *= 1 - win;
      }
      for (high += seats; counts[high] < 1e-9; high--) counts[high] = 0;
      while (counts[low] < 1e-9) low++;
    }
  }
  const control = { dem: 0, tie: 0 };
  for (let won = low; won <= high; won++) {
    control.dem += counts[won] * dem[sure + won];
    control.tie += counts[won] * tie[sure + won];
  }
  return { ...control, rep: Math.max(1 - control.dem - control.tie, 0) };
}

// Each race's chance, each party's in each chamber, and each party's of winning every chamber.
// `vote` is the national vote or null, and `sides` has 1 or -1 under the places of called races.
function supposing(base, vote, sides) {
  const prior = vote === null ? base : givenVote(base, vote);
  const calls = [...sides].map(([place, side]) => ({ ...prior.races[place], side, precision: 0, shift: 0 }));
  const fit = propagated(prior, calls);
  const swingAt = swingQuantiles(prior, calls, fit);
  const { races, chambers, errors, logScales } = shifted(prior, fit.mean, fit.root);
  const logScale = dot(fit.scales, logScales);
  const logScaleSd = Math.sqrt(dot(fit.scales, logScales.map((each) => (each - logScale) ** 2)));
  const exposures = races.map(({ exposure }) => Float64Array.from(exposure));
  const wins = Float64Array.from(races, ({ lead }, place) => (sides.get(place) ?? lead) > 0);
  const open = upTo(races.length).filter((place) => races[place].sd && !sides.has(place));
  const counts = new Float64Array(Math.max(...chambers.map(({ worth }) => total(worth))) + 1);
  const found = { races: races.map(() => 0), chambers: chambers.map(() => ({ dem: 0, rep: 0 })), sweep: { dem: 0, rep: 0 } };
  for (const { normals, size, weight } of base.nodes) {
    for (const sign of [1, -1]) {
      const theta = Float64Array.from(normals, (each) => sign * each);
      theta[0] = swingAt(theta[0]);
      const scale = Math.exp(logScale + logScaleSd * size);
      for (const place of open) {
        const z = (races[place].lead + dot(exposures[place], theta)) / (races[place].sd * scale);
        wins[place] = 0;
        for (const { width, chance } of errors) wins[place] += chance * below(z / width);
      }
      wins.forEach((win, place) => (found.races[place] += weight * win));
      const control = chambers.map((chamber) => chamber.dem && controlAt(chamber, wins, counts));
      for (const [party, other, side] of [["dem", "rep", 1], ["rep", "dem", -1]]) {
        let sweep = 1;
        chambers.forEach(({ tieBreak, tieFollows }, place) => {
          if (!control[place]) return;
          const [{ tie, [party]: outright }, leader] = [control[place], control[tieFollows]];
          let inTie = leader ? (1 + leader[party] - leader[other]) / 2 : 0;
          if (tieBreak) inTie = below((side * (tieBreak.lead + dot(tieBreak.exposure, theta))) / tieBreak.sd);
          found.chambers[place][party] += weight * (outright + tie * inTie);
          sweep *= outright + tie * (leader ? 1 : inTie); // a sweep includes the leader
        });
        found.sweep[party] += weight * sweep;
      }
    }
  }
  return found;
}
