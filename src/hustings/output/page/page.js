// Shows what Python worked out. Text enters the page only through textContent.
"use strict";

const store = JSON.parse(document.getElementById("store").textContent);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const FIRST_ROWS = 15;
const AXIS_ROOM = 70;

function element(tag, text, parent) {
  const node = document.createElement(tag);
  node.textContent = text;
  return parent.appendChild(node);
}

// Charts

function fitted(spec, width, fixed) {
  if (fixed || spec.facet || spec.hconcat || spec.encoding?.column) return spec;
  const widened = (part, room) => {
    if (part.facet) return part;
    if (part.hconcat) return { ...part, hconcat: part.hconcat.map((each) => widened(each, room / part.hconcat.length)) };
    return { ...part, width: Math.max(room - AXIS_ROOM, 50) };
  };
  if (spec.vconcat) return { ...spec, vconcat: spec.vconcat.map((part) => widened(part, width)) };
  if (spec.height?.step) return { ...spec, width: width - AXIS_ROOM };
  const square = typeof spec.width === "number" && spec.width === spec.height;
  const size = square ? { width: Math.min(width, 520), height: Math.min(width, 520) - AXIS_ROOM } : { width };
  return { ...spec, ...size, autosize: { type: "fit-x", contains: "padding" } };
}

const views = new Map();

async function draw(box) {
  const { spec, variants, fixed } = store.figures[box.dataset.figure];
  const width = box.clientWidth;
  const rows = variants && variants[box.dataset.choice];
  const wanted = `${width} ${box.dataset.choice}`;
  if (!width || (variants && !rows) || box.dataset.drawn === wanted) return;
  box.dataset.drawn = wanted;
  const shown = structuredClone({ ...fitted(spec, width, fixed), ...(rows && { datasets: { chosen: rows } }) });
  const { view } = await vegaEmbed(box, shown, { renderer: "svg", actions: false });
  views.get(box)?.finalize();
  views.set(box, view);
  view.addEventListener("click", (_, item) => openDistrict(item?.datum?.district));
}

// One chart at a time, so that the page answers while the rest are drawn.
let queue = Promise.resolve();
function redraw(box) {
  queue = queue.then(() => new Promise((next) => setTimeout(next))).then(() => draw(box)).catch(console.error);
}
const resized = new ResizeObserver((entries) => entries.forEach((entry) => redraw(entry.target)));
all(".chart").forEach((box) => resized.observe(box));

for (const form of all(".chooser")) {
  const output = form.querySelector("output");
  const sentences = JSON.parse(output.dataset.sentences);
  const choose = () => {
    const key = all("input:checked", form).map((input) => input.value).join("|");
    output.textContent = sentences[key];
    for (const box of all(".chart", form)) {
      box.dataset.choice = key;
      redraw(box);
    }
  };
  form.addEventListener("change", choose);
  choose();
}

// Tables

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\b([a-z]{2})[ -]?0?(\d)/g, "$1-$2");
const collator = new Intl.Collator("en", { numeric: true });

for (const listing of all(".listing")) {
  const body = listing.querySelector("tbody");
  const [search, count, more] = ["input", "output", ".more"].map((part) => listing.querySelector(part));
  const words = new Map([...body.rows].map((row) => [row, plain([...row.cells].map((cell) => cell.textContent).join(" "))]));
  let whole = false;

  const show = () => {
    if (!search) return;
    const query = plain(search.value.trim());
    let found = 0;
    for (const row of body.rows) {
      const matches = words.get(row).includes(query);
      found += matches;
      row.hidden = !matches || (!whole && found > FIRST_ROWS);
    }
    count.textContent = `${whole ? found : Math.min(found, FIRST_ROWS)} of ${found} rows`;
    more.hidden = found <= FIRST_ROWS;
    more.textContent = whole ? "Show fewer" : `Show all ${found}`;
  };
  search?.addEventListener("input", show);
  more?.addEventListener("click", () => {
    whole = !whole;
    show();
  });
  show();

  all("th", listing).forEach((heading, column, headings) => {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const key = (row) => row.cells[column].dataset.key ?? row.cells[column].textContent;
      const number = (text) => Number(text.replaceAll(",", ""));
      const order = "numeric" in heading.dataset ? (a, b) => number(a) - number(b) : collator.compare;
      const emptyLast = (a, b) => (a === "") - (b === "");
      body.append(...[...body.rows].sort((a, b) => emptyLast(key(a), key(b)) || sign * order(key(a), key(b))));
      show();
    });
  });
  body.addEventListener("click", (event) => {
    openDistrict(event.target.closest("tr")?.querySelector("[data-district]")?.dataset.district);
  });
}

// A district's panel

const dialog = document.querySelector("dialog");
dialog?.addEventListener("click", (event) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const outside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
  if (event.target === dialog && outside) dialog.close();
});

function openDistrict(name) {
  if (!Object.hasOwn(store.districts, name) || dialog.open) return;
  const district = store.districts[name];
  dialog.querySelector("h2").textContent = name;
  dialog.querySelector(".lead").textContent = district.summary;
  const holder = dialog.querySelector(".tables");
  holder.replaceChildren();
  for (const { heading, columns, rows, empty } of district.tables) {
    element("h3", heading, holder);
    if (!rows) {
      element("p", empty, holder).className = "small";
      continue;
    }
    const scroller = element("div", "", holder);
    scroller.className = "scroll";
    const table = element("table", "", scroller);
    const head = table.createTHead().insertRow();
    columns.forEach((label) => element("th", label, head));
    const body = table.createTBody();
    for (const cells of rows) {
      const row = body.insertRow();
      cells.forEach((text) => element("td", text, row));
    }
  }
  dialog.showModal();
  dialog.scrollTop = 0;
  for (const box of all(".chart", dialog)) {
    box.closest("figure").hidden = !Object.hasOwn(store.figures[box.dataset.figure].variants, name);
    box.dataset.choice = name;
    redraw(box);
  }
}

// Downloads

for (const button of all("[data-file]")) {
  button.addEventListener("click", () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([store.files[button.dataset.file]], { type: "text/csv" }));
    link.download = `${button.dataset.file}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 1000);
  });
}
