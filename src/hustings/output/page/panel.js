// A race's panel. The address says which is open, so a link opens it and Back closes it.

const dialog = document.querySelector("dialog");
const addressOf = (name) => `#${encodeURIComponent(name)}`;
let openedHere = false; // by a step that Back can undo, and not by arriving at its address

function openRace(name, store) {
  if (Object.hasOwn(store.panels, name) && !dialog.open) location.hash = addressOf(name);
}

function raceInAddress(store) {
  return Object.keys(store.panels).find((name) => addressOf(name).toLowerCase() === location.hash.toLowerCase());
}

function addSheet({ heading, columns, rows, note }, holder) {
  element("h3", heading, holder);
  if (rows.length) {
    const table = element("table", "", holder);
    const head = table.createTHead().insertRow();
    columns.forEach((label) => element("th", label, head));
    const body = table.createTBody();
    for (const cells of rows) {
      const row = body.insertRow();
      cells.forEach((text, place) => addCell(row, text, columns[place], []));
    }
  }
  if (note) element("p", note, holder, "small");
}

function followAddress(store) {
  const name = raceInAddress(store);
  hideTooltips();
  if (name === undefined) return dialog.close();
  const { title, summary, sheets } = store.panels[name];
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector(".lead").textContent = summary;
  dialog.querySelector(".address").href = addressOf(name);
  const holder = dialog.querySelector(".sheets");
  holder.replaceChildren();
  sheets.forEach((sheet) => addSheet(sheet, holder));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  all("table", holder).forEach(fitTable);
  for (const box of all(".chart", dialog)) {
    box.closest("figure").hidden = !Object.hasOwn(store.figures[box.dataset.figure].variants, name);
    box.dataset.choice = name;
    redraw(box, store);
  }
}

function startPanels(store) {
  addEventListener("hashchange", () => {
    openedHere = true;
    followAddress(store);
  });
  dialog.addEventListener("close", () => {
    if (dialog.open || raceInAddress(store) === undefined) return;
    if (openedHere) history.back();
    else history.replaceState(null, "", location.href.split("#")[0]);
  });
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const outside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
    if (event.target === dialog && outside) dialog.close();
  });
  followAddress(store);
}
