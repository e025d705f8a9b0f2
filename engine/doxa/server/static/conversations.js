// The episodes, with what sleep drew from each statement.

import { get, list, recordPath } from "./api.js";
import { h } from "./dom.js";
import { linkById } from "./explanation.js";
import { badge, card, command, empty, field, form, growing, outlet } from "./parts.js";
import { day } from "./words.js";

const PAGE = 20;

export const conversations = {
  title: "Conversations",
  summary: "What was said, newest first, and what was drawn from each statement.",
  render(parameters) {
    const [answer, thread] = [outlet(), parameters.get("thread")];
    const refresh = () => answer.show(() => turns(thread));
    const ask = form(
      "Show",
      ({ name = null }) => (name === thread ? refresh() : location.assign(linkTo(name))),
      field("Thread", "name", { value: thread, placeholder: "All" }),
    );
    refresh();
    return [ask, answer.element];
  },
};

const linkTo = (thread) => `#conversations?${new URLSearchParams(thread ? { thread } : {})}`;

async function turns(thread) {
  const rows = await growing(async (cursor) => {
    const { items, next } = await list("episodes", { thread, limit: PAGE, cursor });
    return { rows: await Promise.all(items.map(turn)), next };
  });
  if (rows.children.length) return card(thread ?? "All threads", null, rows);
  const example = command("observe 'I live in Porto.'");
  return empty("conversations", "No turns that this token may see", "This stores one:", example);
}

async function turn({ id, text, speaker, source, at, thread }) {
  const { statements } = await get(recordPath(id));
  const heading = h(
    "small",
    `${speaker ?? source} · ${day(at)}`,
    thread && [" · ", h("a", { href: linkTo(thread) }, thread)],
    !statements.length && " · not yet read by sleep",
  );
  const said = statements.length
    ? await Promise.all(statements.map(statement))
    : h("p.prose", text);
  return h("li", h("div", heading, said));
}

async function statement({ text, kind, claims }) {
  const drawn = (await Promise.all(claims.map(linkById))).map((link) => h("div.premise", link));
  return h("div.statement", h("p.prose", text, " ", kind && badge(kind)), drawn);
}
