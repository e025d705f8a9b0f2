// An entity's facts of every status, each as a bar on one axis of time.

import { list } from "./api.js";
import { h } from "./dom.js";
import { entityView } from "./entities.js";
import { explain } from "./explanation.js";
import { badge, card, note, toneOf } from "./parts.js";
import { counted, period, relationWords, sourcesOf } from "./words.js";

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
  const { items: facts, next } = await list("history", { subject: name });
  if (!facts.length) return null;
  const axis = axisFor(facts);
  const groups = [...Map.groupBy(facts, (fact) => fact.relation)];
  const current = facts.filter((fact) => fact.status === "current").length;
  const chart = h(
    "div.chart",
    scale(axis),
    groups.map((each) => group(...each, axis)),
  );
  return [
    card(facts[0].subject, `${counted(facts.length, "fact")} · ${current} believed now`, chart),
    next && note(`These are the oldest ${facts.length}. GET /v1/history pages through the rest.`),
  ];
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

function group(relation, facts, axis) {
  return h(
    "section.relation",
    h("h3", relationWords(relation)),
    h(
      "div",
      facts.map((f) => row(f, axis)),
    ),
  );
}

function row(fact, axis) {
  const rules = axis.ticks.map(({ time }) => h("i.rule", placed(axis, time)));
  return h(
    "button.fact",
    { type: "button", "data-status": fact.status, onclick: () => explain(fact.id) },
    h(
      "span.what",
      h("strong", fact.negated && h("em", "not "), String(fact.value)),
      h("small", `${period(fact)} · ${sourcesOf(fact)}`),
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
