// The beliefs around an entity: what points at it on the left, and two hops outward on the right.

import { list } from "./api.js";
import { h, svg } from "./dom.js";
import { entityView, linkTo } from "./entities.js";
import { explain, factRow } from "./explanation.js";
import { card, growing, note, slices } from "./parts.js";
import { counted, relationWords, shortened } from "./words.js";

const MOST_NEIGHBOURS = 16;
const MOST_BEYOND = 3;
const NODE = { width: 136, height: 32, letters: 17 };
const COLUMN = 282;
const ROW = 46;
const BEND = 52;
const LONGEST_LABEL = 15;

export const graph = {
  title: "Graph",
  summary:
    "What is believed now around an entity. Choose a node to move, or an edge for its proof.",
  render: (parameters) => entityView("graph", parameters, draw),
};

async function draw(name) {
  const [outward, inward] = await Promise.all([edges({ subject: name }), edges({ value: name })]);
  if (!outward.length && !inward.length) return null;
  const centre = outward[0]?.subject ?? String(inward[0].value);
  // A symmetric or inverse relation gives each edge twice.
  const neighbours = new Set(outward.map((fact) => fact.value));
  const pointing = inward.filter((fact) => !(fact.entailed && neighbours.has(fact.subject)));
  const branches = await Promise.all(
    outward.slice(0, MOST_NEIGHBOURS).map((f) => branch(f, centre)),
  );
  const drawn = branches.flatMap(({ fact, beyond }) => [fact, ...beyond]);
  drawn.push(...pointing.slice(0, MOST_NEIGHBOURS));
  const further = branches.reduce((sum, each) => sum + each.left, 0);
  const beside = [...outward.slice(MOST_NEIGHBOURS), ...pointing.slice(MOST_NEIGHBOURS)];
  const legend = h("span.legend", h("i"), "stated", h("i.entailed"), "entailed");
  const shapes = picture(centre, pointing.slice(0, MOST_NEIGHBOURS), branches);
  const isCut = outward.isCut || inward.isCut;
  return [
    card(centre, legend, h("div.picture", shapes), h("ul.rows.narrow-graph", drawn.map(factRow))),
    beside.length > 0 &&
      card(
        "Not drawn",
        `${counted(beside.length, "more fact")}${isCut ? ", and others that SPARQL can list" : ""}`,
        await growing(slices(beside, factRow)),
      ),
    further > 0 && note(`Two hops out, at least ${counted(further, "fact")} did not fit.`),
  ];
}

/** Classes that merely follow from a relation would crowd out what was said. */
async function edges(pattern) {
  const { items, next } = await list("facts", pattern);
  const kept = items.filter((fact) => !(fact.entailed && fact.relation === "rdf:type"));
  return Object.assign(kept, { isCut: next !== null });
}

const mayBeEntity = (value) =>
  typeof value === "string" && value.trim() !== "" && value.length <= 200;

async function branch(fact, centre) {
  const further =
    !fact.entailed && mayBeEntity(fact.value) ? await edges({ subject: fact.value }) : [];
  const beyond = further.filter((each) => !each.entailed && each.value !== centre);
  return {
    fact,
    beyond: beyond.slice(0, MOST_BEYOND),
    left: beyond.slice(MOST_BEYOND).length,
    rows: Math.min(beyond.length, MOST_BEYOND) || 1,
  };
}

function picture(centre, pointing, branches) {
  const outwardRows = branches.reduce((sum, each) => sum + each.rows, 0);
  const rows = Math.max(pointing.length, outwardRows);
  const hub = { column: pointing.length ? 1 : 0, row: (rows - 1) / 2 };
  const shapes = pointing.map((fact, index) => {
    const place = { column: 0, row: index + (rows - pointing.length) / 2 };
    return [edge(fact, place, hub, true), node(fact.subject, place)];
  });
  let top = (rows - outwardRows) / 2;
  for (const each of branches) {
    shapes.push(branchShapes(each, hub, top));
    top += each.rows;
  }
  const hops = branches.some((each) => each.beyond.length) ? 2 : Math.min(branches.length, 1);
  const [width, height] = [(hub.column + hops) * COLUMN + NODE.width + 2, rows * ROW];
  const frame = {
    viewBox: `-1 0 ${width} ${height}`,
    width,
    "aria-label": `The graph around ${centre}`,
  };
  return svg("svg.network", frame, arrowHead(), shapes, node(centre, hub, "centre"));
}

function branchShapes({ fact, beyond, rows }, hub, top) {
  const place = { column: hub.column + 1, row: top + (rows - 1) / 2 };
  const leaves = beyond.map((each, index) => {
    const leaf = { column: place.column + 1, row: top + index };
    return [edge(each, place, leaf), node(each.value, leaf, "far")];
  });
  return [edge(fact, hub, place), leaves, node(fact.value, place)];
}

const leftOf = (place) => place.column * COLUMN;
const middleOf = (place) => (place.row + 0.5) * ROW;

function node(value, place, kind = "near") {
  const [x, y, text] = [leftOf(place), middleOf(place), String(value)];
  return svg(
    `a.node.${kind}`,
    { href: mayBeEntity(value) ? linkTo("graph", text) : null },
    svg("title", text),
    svg("rect", { x, y: y - NODE.height / 2, width: NODE.width, height: NODE.height, rx: 8 }),
    svg("text", { x: x + NODE.width / 2, y }, shortened(text, NODE.letters)),
  );
}

/** The line runs level at the end away from the hub, which leaves room for its label. */
function edge(fact, from, to, inward = false) {
  const [x1, y1, x2, y2] = [leftOf(from) + NODE.width, middleOf(from), leftOf(to), middleOf(to)];
  const start = inward ? x2 - BEND : x1;
  const curve = `C${start + BEND / 2} ${y1} ${start + BEND / 4} ${y2} ${start + BEND} ${y2}`;
  const label = inward
    ? { x: (x1 + start) / 2, y: y1 - 7 }
    : { x: (start + BEND + x2) / 2 - 4, y: y2 - 7 };
  const open = () => explain(fact.id);
  return svg(
    fact.entailed ? "g.edge.entailed" : "g.edge",
    { role: "button", tabindex: 0, onclick: open, onkeyup: ({ key }) => key === "Enter" && open() },
    svg("title", fact.text),
    svg("path", { d: `M${x1} ${y1}H${start}${curve}H${x2}`, "marker-end": "url(#arrow)" }),
    svg("text", label, shortened(relationWords(fact.relation), LONGEST_LABEL)),
  );
}

function arrowHead() {
  const size = { viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 5, markerHeight: 5 };
  return svg("marker", { id: "arrow", ...size }, svg("path", { d: "M0 0L8 4L0 8z" }));
}
