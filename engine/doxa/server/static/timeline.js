// An entity's facts of every status, each as a bar on one axis of time.

import { list, listUpTo } from "./api.js";
import { h } from "./dom.js";
import { entityView } from "./entities.js";
import { explain, factRow } from "./explanation.js";
import { badge, card, growing, slices, toneOf } from "./parts.js";
import { counted, period, relationWords, sourcesOf } from "./words.js";

const MOST_FACTS = 5000;
const AT_ONCE = 50;
const DAY = 86_400_000;
const SHORTEST_SPAN = 60 * DAY;
const MARGIN_BEFORE = 0.04;
const MARGIN_AFTER = 0.12;
const MOST_TICKS = 7;
const MONTHS_A_TICK = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000];

export const timeline = {
  title: "Timeline",
  summary: "What was believed of an entity, when, and what replaced it.",
  render: (parameters) => entityView("timeline", parameters, draw),
};

async function draw(name) {
  const { items: facts, next } = await listUpTo(MOST_FACTS, "history", { subject: name });
  if (!facts.length) return asValue(name);
  const axis = axisFor(facts);
  const byId = new Map(facts.map((fact) => [fact.id, fact]));
  const drawn = (fact) => row(fact, axis, byId.get(fact.superseded_by));
  const groups = [...Map.groupBy(facts, (fact) => fact.relation)].map((each) =>
    group(...each, drawn),
  );
  const current = facts.filter((fact) => fact.status === "current").length;
  const size = counted(facts.length, "fact");
  return card(
    facts[0].subject,
    next ? `The oldest ${size}. doxa history lists them all` : `${size} · ${current} believed now`,
    h("div.chart", scale(axis), await Promise.all(groups)),
  );
}

/** An entity of which nothing was said may still be the value of others' facts. */
async function asValue(name) {
  async function page(cursor) {
    const { items, next } = await list("facts", { value: name, limit: 50, cursor });
    return { rows: items.map(factRow), next };
  }
  const rows = await growing(page);
  return rows.children.length > 0 && card(name, "Believed facts that have it as their value", rows);
}

function axisFor(facts) {
  const now = Date.now();
  const times = facts
    .flatMap(({ since, until }) => [since, until])
    .filter(Boolean)
    .map(Date.parse);
  const last = Math.max(now, ...times);
  const span = Math.max(last - Math.min(now, ...times), SHORTEST_SPAN);
  const start = last - span * (1 + MARGIN_BEFORE);
  const end = last + span * MARGIN_AFTER;
  const percent = (time) => (100 * (time - start)) / (end - start);
  return { now, start, end, percent, ticks: ticksBetween(start, last) };
}

/** Round months or years. */
function ticksBetween(start, end) {
  const monthOf = (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
  const [first, last] = [monthOf(start) + 1, monthOf(end)];
  const step = MONTHS_A_TICK.find((months) => (last - first) / months < MOST_TICKS);
  const ticks = [];
  for (let month = Math.ceil(first / step) * step; month <= last; month += step) {
    const time = new Date(0).setUTCFullYear(Math.floor(month / 12), month % 12);
    ticks.push({ time, label: new Date(time).toISOString().slice(0, step < 12 ? 7 : 4) });
  }
  return ticks;
}

const placed = (axis, time) => ({ style: { left: `${axis.percent(time)}%` } });

function scale(axis) {
  const labels = axis.ticks.map(({ time, label }) => h("span.tick", placed(axis, time), label));
  return h(
    "div.scale",
    { "aria-hidden": "true" },
    h("div.track", labels, h("span.now", placed(axis, axis.now), "now")),
  );
}

async function group(relation, facts, drawn) {
  // Of very many, the latest are wanted first.
  const ordered = facts.length > AT_ONCE ? facts.toReversed() : facts;
  const rows = await growing(
    slices(ordered, (fact) => h("li", drawn(fact)), AT_ONCE),
    "ul",
  );
  return h("section.relation", h("h3", relationWords(relation)), rows);
}

function row(fact, axis, successor) {
  const rules = axis.ticks.map(({ time }) => h("i.rule", placed(axis, time)));
  return h(
    "button.fact",
    { type: "button", "data-status": fact.status, onclick: () => explain(fact.id) },
    h(
      "span.what",
      h("strong", fact.negated && h("em", "not "), String(fact.value)),
      h("small", `${period(fact)} · ${sourcesOf(fact)}`),
      successor &&
        h("small", "replaced by ", h("b", successor.negated && "not ", String(successor.value))),
    ),
    h("span.track", rules, h("i.rule.present", placed(axis, axis.now)), bar(fact, axis)),
    badge(fact.status),
  );
}

function bar({ since, until, status }, axis) {
  const left = axis.percent(since ? Date.parse(since) : axis.start);
  const right = axis.percent(until ? Date.parse(until) : axis.end);
  const style = { left: `${left}%`, width: `${right - left}%` };
  return h(`i.span.${toneOf(status)}${until ? "" : ".open"}`, { style });
}
