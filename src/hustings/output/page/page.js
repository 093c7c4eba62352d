// Starts the page. It only shows what Python worked out.

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return JSON.parse(await new Response(stream).text());
}

function choose(chooser, store) {
  const key = all("input:checked", chooser).map((input) => input.value).join("|");
  const { sentence, warnings, table, file } = store.choices[key];
  chooser.querySelector("output").textContent = sentence;
  const alerts = chooser.querySelector(".alerts");
  alerts.replaceChildren();
  warnings.forEach((warning) => element("li", warning, alerts));
  showTable(chooser.querySelector(".listing"), table, store, true);
  chooser.querySelector("[data-file]").dataset.file = file;
  for (const box of all(".chart", chooser)) {
    box.dataset.choice = key;
    redraw(box, store);
  }
}

function download(name, store) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([store.files[name]], { type: "text/csv" }));
  link.download = `${[store.stem, name].filter(Boolean).join("-")}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 1000);
}

// Paper has its own width. Printing does not wait for the queue, so all is drawn at once.
function layOut(onPaper, store) {
  document.documentElement.classList.toggle("paper", onPaper);
  all(".listing table, .sheets table").forEach(fitTable);
  if (onPaper) all(".chart").forEach((box) => draw(box, store));
}

const store = await unpacked(document.getElementById("store").textContent);

all(".listing").forEach((listing) => showTable(listing, listing.dataset.table, store));
for (const chooser of all(".chooser")) {
  chooser.querySelector("form").addEventListener("change", () => choose(chooser, store));
  addEventListener("pageshow", () => choose(chooser, store)); // Back may restore the buttons
  choose(chooser, store);
}
for (const button of all("[data-file]")) {
  button.addEventListener("click", () => download(button.dataset.file, store));
}
const charts = new ResizeObserver((entries) => entries.forEach(({ target }) => redraw(target, store)));
all(".chart").forEach((box) => charts.observe(box));
addEventListener("resize", () => all(".listing table, .sheets table").forEach(fitTable));
addEventListener("toggle", ({ target }) => all(".listing table", target).forEach(fitTable), true);
addEventListener("pointerdown", hideTooltips, true);
addEventListener("scroll", hideTooltips, true);
addEventListener("beforeprint", () => layOut(true, store));
addEventListener("afterprint", () => layOut(false, store));
if (dialog) startPanels(store);
