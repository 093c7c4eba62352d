// Tables. Search and sort see every row; only those on show are in the document.
// Text enters the page only through textContent.

const FIRST_ROWS = 15;
const SHORT_TABLE = 25; // shown whole, with no search
const MORE_ROWS = 500;
const SHORT_WORD = 10; // such as a race or a date, which must not break at its hyphen
const LONG_TEXT = 32;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const collator = new Intl.Collator("en", { numeric: true });

function element(tag, text, parent, className = "") {
  const node = document.createElement(tag);
  node.textContent = text;
  if (className) node.className = className;
  return parent.appendChild(node);
}

// A table that is wider than its place becomes a card for each row.
function fitTable(table) {
  table.classList.remove("stacked");
  table.classList.toggle("stacked", table.offsetWidth > table.parentElement.clientWidth + 1);
}

function addCell(row, text, label, classes) {
  const cell = element("td", text, row, [...classes, text.length > LONG_TEXT && "long"].filter(Boolean).join(" "));
  cell.dataset.label = label;
  return cell;
}

const classesOf = (column) => [column.bars ? "chance" : column.figure && "number", column.wide && "wide"].filter(Boolean);

function addRow(body, columns, index, store) {
  const row = body.insertRow();
  for (const column of columns) {
    const text = column.texts[index];
    const opens = column.name === "district" && Object.hasOwn(store.panels, text);
    const cell = addCell(row, opens ? "" : text, column.label, classesOf(column));
    if (text.length <= SHORT_WORD && !text.includes(" ")) cell.classList.add("word");
    if (opens) {
      const link = element("a", text, cell);
      link.href = addressOf(text);
      link.dataset.district = text;
    }
    if (column.bars) {
      const bar = element("i", "", cell);
      bar.style.cssText = `--dem:${column.bars[index]};--rep:${1 - column.bars[index]}`;
      cell.prepend(bar);
    }
  }
}

// Empty cells come last whichever way a column is sorted.
function comparer({ texts, ranks }, sign) {
  const empty = (index) => (ranks ? ranks[index] === null : texts[index] === "");
  const order = ranks ? (a, b) => ranks[a] - ranks[b] : (a, b) => collator.compare(texts[a], texts[b]);
  return (a, b) => empty(a) - empty(b) || sign * order(a, b);
}

// Fill a listing with one of the store's tables, in place of any that it showed before.
function showTable(listing, number, store, whole = false) {
  const { columns, unseen, order } = store.tables[number];
  const [tools, search, count, unsort, table, more] = [".tools", "input", "output", ".unsort", "table", ".more"].map((part) => listing.querySelector(part));
  const indices = (columns[0]?.texts ?? []).map((_, index) => index);
  const placed = [...columns, ...unseen].some(({ name }) => name === "district" || name === "state");
  const first = whole || indices.length <= SHORT_TABLE ? Infinity : FIRST_ROWS;
  const labels = ["name", "id"].flatMap((wanted) => columns.filter(({ name }) => name === wanted));
  const labelOf = (index) => labels.map(({ texts }) => texts[index]).find(Boolean); // as a chart names a person
  let [sorted, limit, findable] = [indices, first, null];

  function found() {
    if (!search.value.trim()) return sorted;
    findable ??= indices.map((index) => {
      const cells = Object.fromEntries([...columns, ...unseen].map(({ name, texts }) => [name, texts[index]]));
      const words = [...columns, ...unseen].filter(({ name, figure }) => !figure && name !== "state");
      return searchable(words.map(({ texts }) => texts[index]), cells, store);
    });
    const states = findable.some((row) => row.state) ? store.states : {}; // places count only where rows have them
    const fitting = (matches) => sorted.filter((index) => matches(findable[index]));
    const rows = fitting(matcher(search.value, states));
    return rows.length ? rows : fitting(matcher(search.value, states, true));
  }

  function show() {
    const rows = found();
    const shown = rows.slice(0, limit);
    if (labels.length) showFound(listing, new Set(search.value.trim() ? rows.map(labelOf) : []));
    body.replaceChildren();
    shown.forEach((index) => addRow(body, columns, index, store));
    const [left, total] = [rows.length - shown.length, rows.length.toLocaleString("en")];
    count.textContent = rows.length ? `${shown.length.toLocaleString("en")} of ${total} rows` : "No row matches";
    more.hidden = rows.length <= first;
    more.textContent = !left ? "Show fewer" : left <= MORE_ROWS ? `Show all ${total}` : `Show ${MORE_ROWS} more`;
    more.onclick = () => {
      limit = left ? limit + MORE_ROWS : first;
      show();
    };
    fitTable(table);
  }

  function sortBy(column, heading) {
    const sign = heading?.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    all("th", table).forEach((other) => other.removeAttribute("aria-sort"));
    heading?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    sorted = column ? [...indices].sort(comparer(column, sign)) : indices;
    unsort.hidden = !column;
    show();
  }

  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const column of columns) {
    const heading = element("th", "", head, classesOf(column).join(" "));
    heading.scope = "col";
    heading.dataset.label = column.label;
    const button = element("button", column.label, heading);
    button.title = column.definition;
    button.onclick = () => sortBy(column, heading);
  }
  const body = table.createTBody();
  body.onclick = (event) => event.target.closest("a") || event.target.closest("tr")?.querySelector("a")?.click();
  tools.classList.toggle("short", indices.length <= SHORT_TABLE);
  search.placeholder = placed ? "Search by name or place" : "Search";
  search.value = "";
  search.oninput = show;
  unsort.textContent = order;
  unsort.onclick = () => sortBy(null, null);
  sortBy(null, null);
}
