// Records and their parts, in words.

export const spaced = (name) => name.replaceAll("_", " ");

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** `livesIn` as "lives in". A CURIE or IRI is left as it is. */
export function relationWords(relation) {
  if (relation.includes(":")) return relation;
  return relation.replace(/(?<=\p{Ll})\p{Lu}/gu, (letter) => ` ${letter.toLowerCase()}`);
}

export const day = (time) => time.split("T")[0];

export function period({ since, until }) {
  if (since && until) return `${day(since)} to ${day(until)}`;
  if (until) return `until ${day(until)}`;
  return since ? `since ${day(since)}` : "at all times";
}

export const sourcesOf = (fact) => [...new Set(fact.claims.map((c) => c.source))].join(", ");

export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
