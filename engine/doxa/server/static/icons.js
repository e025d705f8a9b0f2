import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  timeline: "M4 6h8M8 12h9M13 18h7",
  graph: `${ring(6, 12, 2.5)}${ring(18, 6, 2.5)}${ring(18, 18, 2.5)}M8.3 10.8l7.4-3.6M8.3 13.2l7.4 3.6`,
  check: `${ring(12, 12, 8.5)}M8.5 12.3l2.4 2.4 4.6-5`,
  review: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h4.5l1.5 2.5h4l1.5-2.5H20",
  recall: `${ring(11, 11, 6.5)}M16 16l4 4`,
  sparql: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  erasure: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13M10.5 11v5M13.5 11v5",
  conversations: "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12h5",
  ontology: "M9 4h6v4H9zM3 16h6v4H3zM15 16h6v4h-6zM12 8v4M6 16v-4h12v4",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};

export function icon(name) {
  return svg(
    "svg.icon",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
