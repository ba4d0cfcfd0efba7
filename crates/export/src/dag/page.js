/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${id}`);
  return found;
}

const canvas = element("canvas", SVGSVGElement);
const picture = element("picture", SVGGElement);
const search = element("search", HTMLInputElement);
const panel = element("panel", HTMLElement);
const units = [...picture.querySelectorAll("g")].filter((group) => group.matches(".unit"));
const names = units.map((unit) => unit.dataset.name ?? "");

/** @typedef {{ arrow: SVGPathElement, unit: number }[][]} Links */
/** @type {{ upstream: Links, downstream: Links }} */
const links = { upstream: units.map(() => []), downstream: units.map(() => []) };
for (const arrow of picture.querySelectorAll("path")) {
  const [from, to] = [Number(arrow.dataset.from), Number(arrow.dataset.to)];
  links.upstream[from].push({ arrow, unit: to });
  links.downstream[to].push({ arrow, unit: from });
}

let view = { x: 0, y: 0, scale: 1 };

/** @param {typeof view} next */
function look(next) {
  view = next;
  picture.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
}

/** @param {SVGGraphicsElement[]} shapes */
function fit(shapes) {
  if (shapes.length === 0) return;
  const boxes = shapes.map((shape) => shape.getBBox());
  const [left, right] = [Math.min(...boxes.map((b) => b.x)), Math.max(...boxes.map((b) => b.x + b.width))];
  const [top, bottom] = [Math.min(...boxes.map((b) => b.y)), Math.max(...boxes.map((b) => b.y + b.height))];
  const { width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(1.4, width / (right - left + 80), height / (bottom - top + 80));
  look({ x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2, scale });
}

/**
 * The point `x`, `y` of the canvas stays where it is.
 * @param {number} wanted
 */
function zoom(wanted, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(4, Math.max(0.005, view.scale * wanted));
  const factor = scale / view.scale;
  look({ x: x - (x - view.x) * factor, y: y - (y - view.y) * factor, scale });
}

function clear() {
  for (const shape of picture.children) shape.classList.remove("chosen", "upstream", "downstream");
  canvas.classList.remove("focused");
  panel.replaceChildren();
}

function reset() {
  clear();
  const hint = "Click a unit for its upstream and downstream, or a folder to zoom in. Arrows point to dependencies.";
  panel.append(Object.assign(document.createElement("p"), { textContent: hint }));
}

/**
 * Marks `members` in the picture, and lists them in the panel.
 * @param {string} title
 * @param {string} className
 * @param {number[]} members
 */
function show(title, className, members) {
  canvas.classList.add("focused");
  panel.append(Object.assign(document.createElement("h2"), { textContent: title, className }));
  for (const unit of members.sort((a, b) => a - b)) {
    units[unit].classList.add(className);
    const onclick = () => fit(choose(unit));
    panel.append(Object.assign(document.createElement("button"), { textContent: names[unit], onclick }));
  }
}

/**
 * Returns the unit with its upstream and downstream.
 * @param {number} unit
 */
function choose(unit) {
  clear();
  show("Unit", "chosen", [unit]);
  const shapes = [units[unit]];
  for (const [direction, steps] of Object.entries(links)) {
    const reached = new Set([unit]);
    for (const next of reached) {
      for (const step of steps[next]) {
        step.arrow.classList.add(direction);
        reached.add(step.unit);
      }
    }
    reached.delete(unit);
    show(`${reached.size} ${direction}`, direction, [...reached]);
    shapes.push(...[...reached].map((other) => units[other]));
  }
  return shapes;
}

search.addEventListener("input", () => {
  const words = search.value.toLowerCase().match(/\S+/g);
  if (!words) return reset();
  const found = [...names.keys()].filter((unit) => words.every((word) => names[unit].toLowerCase().includes(word)));
  clear();
  show(`${found.length} found`, "chosen", found);
  fit(found.map((unit) => units[unit]));
});

let dragged = 0;
canvas.addEventListener("pointerdown", () => {
  dragged = 0;
});
canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (buttons !== 1) return;
  dragged += Math.hypot(movementX, movementY);
  look({ ...view, x: view.x + movementX, y: view.y + movementY });
});
canvas.addEventListener("click", ({ target }) => {
  if (dragged > 4 || !(target instanceof Element)) return;
  const group = target.closest("g");
  if (group?.matches(".unit")) choose(units.indexOf(group));
  else if (group?.matches(".folder")) fit([group]);
  else reset();
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && reset());
element("in", HTMLElement).addEventListener("click", () => zoom(1.5));
element("out", HTMLElement).addEventListener("click", () => zoom(1 / 1.5));
element("fit", HTMLElement).addEventListener("click", () => fit([picture]));

reset();
fit([picture]);
