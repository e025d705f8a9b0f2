// The inspector's frame: signing in, the menu, and which view the address asks for.

import { session } from "./api.js";
import { check } from "./check.js";
import { conversations } from "./conversations.js";
import { fill, h } from "./dom.js";
import { linkTo } from "./entities.js";
import { erasure } from "./erasure.js";
import { graph } from "./graph.js";
import { icon } from "./icons.js";
import { ontology } from "./ontology.js";
import { brand, button, details, field, form, problem } from "./parts.js";
import { recall } from "./recall.js";
import { review } from "./review.js";
import { sparql } from "./sparql.js";
import { timeline } from "./timeline.js";

const VIEWS = new Map(
  Object.entries({
    timeline,
    graph,
    check,
    review,
    conversations,
    recall,
    ontology,
    sparql,
    erasure,
  }),
);
const ABOUT_AN_ENTITY = ["timeline", "graph"];

function showView() {
  if (!session.token) return;
  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "timeline";
  const { title, summary, render } = VIEWS.get(name);
  const parameters = new URLSearchParams(query);
  document.title = `${title} · doxa`;
  fill(
    document.body,
    h("aside.side", brand(), menu(name, parameters.get("name")), identity()),
    h("main", h("header", h("h1", title), h("p", summary)), render(parameters)),
  );
}

function menu(current, entity) {
  const links = [...VIEWS].map(([name, { title }]) => {
    const href = entity && ABOUT_AN_ENTITY.includes(name) ? linkTo(name, entity) : `#${name}`;
    return h("a", { href, "aria-current": name === current && "page" }, icon(name), title);
  });
  return h("nav", { "aria-label": "Views" }, links);
}

function identity() {
  const { tenant, right, source, clearance } = session.token;
  return h(
    "footer",
    h("strong", tenant),
    details({ Right: right, Source: source, Clearance: clearance }),
    h(
      "div.links",
      h("a", { href: "docs" }, "API"),
      button("Sign out", () => session.close(), "link"),
    ),
  );
}

function showSignIn(reason) {
  const secret = field("Token", "secret", { type: "password", required: true, autofocus: true });
  const box = h(
    "div.card",
    brand(),
    h("h1", "Inspect a memory"),
    h("p", "A token opens one tenant. It is kept in this tab alone."),
    form("Open", (given) => signIn(given.secret.trim()), secret),
    reason && problem(reason),
    h("small", "No token yet? Make one where the store is:"),
    h("pre", "doxa token create --store STORE --tenant NAME --right manage"),
  );
  document.title = "doxa inspector";
  fill(document.body, h("main.sign-in", box));
}

function signIn(secret) {
  session.open(secret).then(showView, (error) => showSignIn(error.message));
}

addEventListener("hashchange", showView);
addEventListener("signedout", ({ detail }) => showSignIn(detail));
// doxa demo hands its token over in the fragment, which no request carries.
const handed = new URLSearchParams(location.hash.slice(1)).get("token");
if (handed) history.replaceState(null, "", location.pathname);
if (handed ?? session.saved) signIn(handed ?? session.saved);
else showSignIn();
