"use strict";

// Whole words, in any case, with or without accents or a plural. The lake's own rules come in `spellings`.
const spellings = JSON.parse(document.querySelector("footer").dataset.spellings);
const singulars = new Map(spellings.singulars);
const unusualLetter = new RegExp(`[${Object.keys(spellings.letters).join("")}]`, "g");

function foldedWords(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\p{Cf}]/gu, "");
  const plain = bare.replace(unusualLetter, (letter) => spellings.letters[letter]).normalize("NFC");
  return plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** With a space on each side of every word, so that a phrase is found by `includes`. */
function spaced(text) {
  return ` ${foldedWords(text).map((word) => singulars.get(word) ?? word).join(" ")} `;
}

/** Not what is folded away, nor the labels that every row has. */
function searchedText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.matches("details, svg, .unsearched")) return "";
  return Array.from(node.childNodes, searchedText).join(" ");
}

const wordsOfRows = new WeakMap();

function wordsOf(row) {
  if (!wordsOfRows.has(row)) {
    const title = spaced(row.querySelector("h3")?.textContent ?? "");
    wordsOfRows.set(row, { title, all: spaced(searchedText(row)) });
  }
  return wordsOfRows.get(row);
}

/** Its words and its "phrases". */
function termsOf(query) {
  return (query.match(/"[^"]*"?|[^\s"]+/g) ?? []).map(spaced).filter((term) => term.trim());
}

/** For someone who is still typing the last word. */
function unfinished(terms) {
  return [...terms.slice(0, -1), terms.at(-1).trimEnd()];
}

/** 0 if the row does not match, 1 if it does, 2 if its title does, and 3 if that is all of its title. */
function closeness(row, terms) {
  const { title, all } = wordsOf(row);
  if (!terms.every((term) => all.includes(term))) return 0;
  if (!terms.every((term) => title.includes(term))) return 1;
  return title.trim() === terms.map((term) => term.trim()).join(" ") ? 3 : 2;
}
