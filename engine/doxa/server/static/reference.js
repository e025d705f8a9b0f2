// The API's reference, drawn from the server's own OpenAPI schema.

import { fill, h } from "./dom.js";
import { badge, brand, card, outlet, table } from "./parts.js";

const nameOf = (reference) => reference.split("/").at(-1);

/** Text in backticks becomes code. */
const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

function typeOf(schema) {
  if (schema.$ref) return h("a", { href: `#${nameOf(schema.$ref)}` }, nameOf(schema.$ref));
  if (schema.anyOf) return schema.anyOf.map((each, index) => [index > 0 && " or ", typeOf(each)]);
  if (schema.type === "array") return ["list of ", typeOf(schema.items)];
  return schema.type ?? "any";
}

function fieldTable(fields) {
  const rows = fields.map(({ name, schema, required, description }) => [
    [h("code", name), required && h("small", "required")],
    [
      typeOf(schema),
      "default" in schema && h("small", `default ${JSON.stringify(schema.default)}`),
    ],
    prose(description ?? schema.description),
  ]);
  return rows.length > 0 && table(["Field", "Type", "Meaning"], rows);
}

function fieldsOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
}

function operation(
  { method, path, description, parameters = [], requestBody, responses, ...rest },
  schemas,
) {
  const body = requestBody?.content["application/json"]?.schema.$ref;
  const answers = Object.entries(responses["200"]?.content ?? {});
  const gives = answers.map(([type, { schema }]) =>
    answers.length > 1 ? [h("code", type), " "] : typeOf(schema),
  );
  return h(
    "details.operation",
    h(
      "summary",
      h("b", method.toUpperCase()),
      h("code", path),
      h("span", prose(description)),
      rest["x-right"] && badge(rest["x-right"]),
    ),
    fieldTable([...parameters, ...(body ? fieldsOf(schemas[nameOf(body)]) : [])]),
    h("p.padded", "Gives ", gives.length ? gives : "204, with no body"),
  );
}

function model([name, schema]) {
  const content = schema.enum
    ? h(
        "p.padded",
        schema.enum.map((each) => [h("code", each), " "]),
      )
    : fieldTable(fieldsOf(schema));
  return h("div", { id: name }, card(name, prose(schema.description?.split("\n")[0]), content));
}

async function reference() {
  const { paths, components } = await (await fetch("openapi.json")).json();
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => ({ ...each, method, path })),
  );
  const groups = [...Map.groupBy(operations, (each) => each.tags[0])];
  const records = Object.entries(components.schemas).filter(
    ([, each]) => each.additionalProperties !== false,
  );
  return [
    groups.map(([title, members]) =>
      card(
        title,
        null,
        members.map((each) => operation(each, components.schemas)),
      ),
    ),
    h("h1", "Records"),
    records.map(model),
  ];
}

const page = outlet();
const introduction = h(
  "p",
  prose(
    "Send a token as `Authorization: Bearer TOKEN`. Each route shows the right that it needs. The schema is ",
  ),
  h("a", { href: "openapi.json" }, "openapi.json"),
  ".",
);
fill(
  document.body,
  h("main.reference", brand(), h("header", h("h1", "API reference"), introduction), page.element),
);
// The anchor's target does not exist until the schema has come.
page.show(reference).then(() => document.getElementById(location.hash.slice(1))?.scrollIntoView());
