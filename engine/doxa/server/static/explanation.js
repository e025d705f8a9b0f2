// Why a record stands as it does: its proof, and a panel with all of its provenance.

import { get, recordPath } from "./api.js";
import { h } from "./dom.js";
import { badge, button, details, outlet } from "./parts.js";
import { day, period, sourcesOf } from "./words.js";

const DEEPEST_INDENT = 8;
const NOT_FOUND = 404;

/** A proof comes flat, conclusion first. A step that is used twice is opened once. */
export function proofTree(steps) {
  const rows = [];
  const opened = new Set();
  const stack = [[0, 0]];
  while (stack.length) {
    const [position, depth] = stack.pop();
    rows.push(proofStep(steps[position], depth));
    if (opened.has(position)) continue;
    opened.add(position);
    for (const premise of steps[position].premises.toReversed()) stack.push([premise, depth + 1]);
  }
  return h("ol.proof", rows);
}

function proofStep({ statement, fact, axiom }, depth) {
  return h(
    depth ? "li.premise" : "li",
    { style: { marginLeft: `${Math.min(depth, DEEPEST_INDENT)}rem` } },
    fact ? recordLink(fact) : h("strong", statement),
    fact && h("small", `${period(fact)} · said by ${sourcesOf(fact)}`),
    axiom && axiom.text !== statement && h("small", `because ${axiom.text}`),
  );
}

export function recordLink({ id, text }) {
  return button(text, () => explain(id), "link");
}

export function factRow(fact) {
  const said = h("small", `${period(fact)} · ${sourcesOf(fact)}`);
  return h("li", h("div", recordLink(fact), said), badge(fact.status));
}

/** Some ids are given to a token that may not see their records. */
export async function linkById(id) {
  try {
    return recordLink({ id, text: (await get(recordPath(id))).record.text });
  } catch (error) {
    if (error.status !== NOT_FOUND) throw error;
    return h("em", "A record that this token cannot open");
  }
}

export function explain(id) {
  const body = outlet();
  const panel = h(
    "dialog.panel",
    { closedby: "any", "aria-label": "Provenance", onclose: () => panel.remove() },
    h(
      "header",
      h("code", id),
      button("Close", () => panel.close()),
    ),
    body.element,
  );
  document.body.append(panel);
  panel.showModal();
  body.show(async () => provenance(await get(recordPath(id))));
}

async function provenance({ record, proof, claims, episodes, rulings }) {
  const section = (title, items) => items.length > 0 && h("section", h("h3", title), items);
  return [
    h("h2", record.text, " ", record.status && badge(record.status)),
    section("Replaced by", record.superseded_by ? [await linkById(record.superseded_by)] : []),
    section("Proof", record.entailed ? [proofTree(proof)] : []),
    section(
      "Steps",
      record.steps?.length
        ? [
            h(
              "ol",
              record.steps.map((s) => h("li", s)),
            ),
          ]
        : [],
    ),
    section("Claims", claims.map(claimDetails)),
    section("Episodes", episodes.map(quotation)),
    section(
      "Rulings",
      rulings.map((ruling) => h("p", `${ruling.kind} on ${day(ruling.recorded_at)}`)),
    ),
  ];
}

function claimDetails(claim) {
  return details({
    Source: `${claim.source}, with authority ${claim.authority.toFixed(2)}`,
    Said: day(claim.said_at),
    Holds: (claim.since || claim.until) && period(claim),
    Quote: claim.quote,
    Scope: claim.scope,
    Sensitivity: claim.sensitivity,
  });
}

export function quotation({ text, speaker, source, at }) {
  return h("blockquote", text, h("small", `${speaker ?? source} · ${day(at)}`));
}
