// The controls by which a reader calls races or sets the national vote. updating.js does the sums.

const FIRST_CALLS = 12;

const percent = (chance) => (chance < 0.01 ? "<1%" : chance > 0.99 ? ">99%" : `${Math.round(100 * chance)}%`);
const leadOf = (points) => (Math.abs(points) < 0.05 ? "Even" : `${points > 0 ? "D" : "R"} +${Math.abs(points).toFixed(1)}`);

function startScenario(box, store) {
  const model = store.scenario;
  const [slider, vote, reset, supposed, search, body, more, sweep] = [
    "[type=range]", ".vote output", ".reset", ".supposed", "[type=search]", "tbody", ".more", ".sweep",
  ].map((part) => box.querySelector(part));
  const sides = new Map();
  const findable = model.races.map((race) => searchable([race.district, race.names], race, store));
  const places = findable.some((row) => row.state) ? store.states : {};
  let [margin, found, whole, waiting] = [null, model.forecast, false, 0];

  function showChambers() {
    all(".standings > div", box).forEach((row, place) => {
      const [{ first, worth, held, unit }, { dem, rep }] = [model.chambers[place], found.chambers[place]];
      const seats = held + dot(worth, found.races.slice(first));
      row.querySelector(".seats").textContent = `Democrats average ${seats.toFixed(worth.length < 20 ? 1 : 0)} ${unit}`;
      if (!model.chambers[place].dem) return;
      row.querySelector(".dem").textContent = `D ${percent(dem)}`;
      row.querySelector(".rep").textContent = `R ${percent(rep)}`;
      row.querySelector(".split").style.cssText = `--dem:${dem};--rep:${rep}`;
    });
    if (sweep) sweep.textContent = `Democrats ${percent(found.sweep.dem)}, Republicans ${percent(found.sweep.rep)}`;
  }

  function showChances() {
    for (const row of body.rows) {
      const place = Number(row.dataset.place);
      const [chance, side] = [found.races[place], sides.get(place)];
      const points = Math.round(100 * (chance - model.forecast.races[place]));
      row.classList.toggle("called", Boolean(side));
      all("button", row).forEach((button) => button.setAttribute("aria-pressed", Number(button.value) === side));
      row.querySelector("i").style.cssText = `--dem:${chance};--rep:${1 - chance}`;
      row.querySelector(".chance span").textContent = side ? (side > 0 ? "D wins" : "R wins") : percent(chance);
      row.querySelector(".number").textContent = points && !side ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "";
    }
  }

  // The order never changes, so that no button moves from under a finger.
  function showRows() {
    const matches = matcher(search.value, places);
    const fitting = model.closestFirst.filter((place) => matches(findable[place]));
    const listed = fitting.filter((place, rank) => whole || rank < FIRST_CALLS || sides.has(place));
    body.replaceChildren();
    for (const place of listed) {
      const [{ district, names }, row] = [model.races[place], body.insertRow()];
      row.dataset.place = place;
      const race = element("td", "", row);
      element("b", district, race);
      element("span", names, race, "small");
      const buttons = element("td", "", row, "call");
      for (const [party, side, name] of [["D", 1, "Democrat"], ["R", -1, "Republican"]]) {
        const button = element("button", party, buttons);
        Object.assign(button, { type: "button", value: side, ariaLabel: `${party}: call ${district} for the ${name}` });
      }
      const cell = element("td", "", row, "chance");
      element("i", "", cell);
      element("span", "", cell);
      element("td", "", row, "number");
    }
    if (!listed.length) element("td", "No undecided race matches.", body.insertRow()).colSpan = 4;
    more.hidden = fitting.length <= FIRST_CALLS;
    more.textContent = whole ? "Show fewer" : `Show all ${fitting.length}`;
    if (listed.length) showChances();
  }

  function update() {
    const calls = [...sides].map(([place, side]) => `${model.races[place].district} ${side > 0 ? "D" : "R"}`);
    const parts = [margin !== null && `a national vote of ${leadOf(margin)}`, calls.length && `the calls ${calls.join(", ")}`].filter(Boolean);
    found = parts.length ? supposing(model, margin === null ? null : 0.5 + margin / 200, sides) : model.forecast;
    supposed.textContent = parts.length ? `Your scenario supposes ${parts.join(" and ")}.` : "";
    box.querySelector(".state").textContent = parts.length ? "Your scenario" : "Our forecast";
    box.classList.toggle("untouched", !parts.length);
    reset.disabled = !parts.length;
    showChambers();
    if (body.querySelector("button")) showChances();
    box.ariaBusy = "false";
  }

  // A slider that is dragged asks more often than the sums can answer.
  function changed() {
    if (slider) {
      const forecast = 200 * model.nation.lead;
      slider.value = margin ?? forecast;
      slider.ariaValueText = vote.textContent = margin === null ? `not set (forecast: ${leadOf(forecast)})` : leadOf(margin);
    }
    box.ariaBusy = "true";
    clearTimeout(waiting);
    waiting = setTimeout(update, 30);
  }

  body.onclick = ({ target }) => {
    if (!target.matches("button")) return;
    const [place, side] = [Number(target.closest("tr").dataset.place), Number(target.value)];
    if (sides.get(place) === side) sides.delete(place);
    else sides.set(place, side);
    changed();
  };
  slider?.addEventListener("input", () => {
    margin = slider.valueAsNumber;
    changed();
  });
  reset.onclick = () => {
    margin = null;
    sides.clear();
    changed();
  };
  more.onclick = () => {
    whole = !whole;
    showRows();
  };
  search.oninput = showRows;
  showRows();
  changed();
}

all(".scenario").forEach((box) => startScenario(box, store));
