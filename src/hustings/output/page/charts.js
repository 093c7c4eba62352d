// Charts, drawn again at whatever width their place has.

const PHONE = 560; // below this many pixels, panels stand one above another
const SMALL = 400; // and below this, legends and labels are cut to fit
const AXIS_ROOM = 70;
const LARGEST_SQUARE = 420;
const FINGER = 30; // how many pixels from a mark a tap may land
const MOST_FOUND = 12; // a search that finds more people marks none of them
const views = new Map();
const marked = new Map(); // by a chart's box, the names to mark in it

// A part of a chart whose plot, with its axes, is about `room` wide.
function widened(part, room, narrow) {
  const inner = (across) => Math.max(room / across - AXIS_ROOM, 60);
  if (part.vconcat) return { ...part, vconcat: part.vconcat.map((each) => widened(each, room, narrow)) };
  if (part.hconcat) {
    const { hconcat, ...rest } = part;
    if (narrow) return widened({ ...rest, vconcat: hconcat }, room, narrow);
    return { ...rest, hconcat: hconcat.map((each) => widened(each, room / hconcat.length, narrow)) };
  }
  if (part.concat) {
    const columns = narrow ? 1 : Math.min(part.columns ?? Infinity, part.concat.length);
    return { ...part, columns, concat: part.concat.map((each) => widened(each, room / columns, narrow)) };
  }
  if (part.facet) {
    const columns = narrow ? 1 : (part.columns ?? 2);
    return { ...part, facet: part.facet.column ?? part.facet, columns, spec: { ...part.spec, width: inner(columns) } };
  }
  if (part.encoding?.column) {
    const { column, ...encoding } = part.encoding;
    const columns = narrow ? 1 : 2;
    return { ...part, encoding: { ...encoding, facet: { ...column, columns } }, width: inner(columns) };
  }
  const square = typeof part.width === "number" && part.width === part.height;
  const width = square ? Math.min(inner(1), LARGEST_SQUARE) : inner(1);
  return { ...part, width, ...(square && { height: width }) };
}

function fitted(spec, room, narrow) {
  const config = structuredClone(spec.config ?? {});
  if (room < SMALL) {
    config.legend = { ...config.legend, columns: 2, labelLimit: 150 };
    config.axisY = { ...config.axisY, labelLimit: 130 };
  }
  return { ...widened(spec, room, narrow), config };
}

// Every mark that has a tooltip, with how many pixels it is from a pointer.
function marksAround({ clientX, clientY }, box) {
  return all("g.role-mark", box).flatMap((group) => {
    const { marktype, items = [] } = group.firstElementChild?.__data__?.mark ?? {};
    const onScreen = group.getScreenCTM();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(onScreen.inverse());
    return items.filter((item) => item.tooltip != null).map((item) => {
      const joined = marktype === "line" || marktype === "area"; // their points have no bounds of their own
      const { x1, x2, y1, y2 } = joined ? { x1: item.x, x2: item.x, y1: item.y, y2: item.y2 ?? item.y } : item.bounds;
      const outside = (at, one, other) => Math.max(Math.min(one, other) - at, at - Math.max(one, other), 0);
      return { item, distance: onScreen.a * Math.hypot(outside(x, x1, x2), outside(y, y1, y2)) };
    });
  });
}

// A finger cannot hover, nor hit a thin line, so a tap describes the nearest mark. Of marks that
// overlap, the last is on top.
function describeNearest(event, box, view) {
  const closer = (best, mark) => (mark.distance <= best.distance ? mark : best);
  const { item } = marksAround(event, box).reduce(closer, { distance: FINGER });
  if (item) view.tooltip()(null, event, item, item.tooltip);
}

const hideTooltips = () => all(".tooltip").forEach((tooltip) => tooltip.classList.remove("visible"));

// Ring and name the dots of those whom a search has found, and thicken their lines.
function markFound(box) {
  const svg = box.querySelector("svg");
  if (!svg) return;
  svg.querySelector("g.found")?.remove();
  const add = (tag, parent, attributes) => {
    const part = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    Object.entries(attributes).forEach(([name, value]) => part.setAttribute(name, value));
    return part;
  };
  const layer = add("g", svg, { class: "found" });
  const nameOf = (path) => path.__data__?.datum?.label ?? path.__data__?.datum?.name;
  const wanted = (path) => marked.get(box)?.has(nameOf(path)) ?? false;
  all("g.mark-line.role-mark path", svg).forEach((path) => path.classList.toggle("found", wanted(path)));
  for (const path of all("g.mark-symbol.role-mark path", svg).filter(wanted)) {
    const { x, y } = new DOMPoint(0, 0).matrixTransform(svg.getScreenCTM().inverse().multiply(path.getScreenCTM()));
    const onRight = x > Number(svg.getAttribute("width")) / 2;
    add("circle", layer, { cx: x, cy: y, r: 7 });
    add("text", layer, { x: x + (onRight ? -11 : 11), y: y + 4, "text-anchor": onRight ? "end" : "start" }).textContent = nameOf(path);
  }
}

// Mark people on the charts of the section in which a listing stands.
function showFound(listing, names) {
  if (listing.closest("details")) return;
  for (const box of all(".chart", listing.closest("section") ?? listing)) {
    marked.set(box, new Set(names.size <= MOST_FOUND ? names : []));
    markFound(box);
  }
}

async function draw(box, store) {
  const figure = store.figures[box.dataset.figure];
  const width = box.clientWidth;
  const rows = figure.variants?.[box.dataset.choice];
  const wanted = `${width} ${box.dataset.choice}`;
  if (!width || (figure.variants && !rows) || box.dataset.drawn === wanted) return;
  box.dataset.drawn = wanted;
  const narrow = width < PHONE;
  const tooltip = { id: box.closest("dialog") ? "panel-tooltip" : "page-tooltip", disableDefaultStyle: true };

  async function embed(spec) {
    const shown = structuredClone({ ...spec, ...(rows && { datasets: { chosen: rows } }) });
    const { view } = await vegaEmbed(box, shown, { renderer: "svg", actions: false, defaultStyle: false, tooltip });
    views.get(box)?.finalize();
    views.set(box, view);
    view.addEventListener("click", (_, item) => openRace(item?.datum?.district, store));
    box.onclick = (event) => describeNearest(event, box, view);
    box.querySelector("svg").setAttribute("aria-hidden", "true");
    markFound(box);
    return Number(box.querySelector("svg").getAttribute("width"));
  }

  if (figure.fixed) return embed((narrow && figure.narrow) || figure.spec);
  // Labels may take more room than was allowed, and a chart must not shrink to make up for it.
  const excess = (await embed(fitted(figure.spec, width, narrow))) - width;
  if (excess > 2) await embed(fitted(figure.spec, width - excess, narrow));
}

// One chart at a time, so that the page answers while the rest are drawn.
let queue = Promise.resolve();
function redraw(box, store) {
  const pause = () => new Promise((next) => setTimeout(next));
  queue = queue.then(pause).then(() => draw(box, store)).catch(console.error);
}
