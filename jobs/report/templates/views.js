
// The address is the state: #view?q=search&sort=order&rows=shown.
const PAGE = 50;
const box = document.querySelector("input");
const tabs = [...document.querySelectorAll("nav a")];
const sections = new Map(Array.from(document.querySelectorAll("section"), (section) => [section.id, section]));
const asked = tabs.map((tab) => tab.dataset.view).filter(Boolean);
// Rows stand in the page only while they are shown, so that long lists cost nothing to lay out.
const rowsOf = new Map(asked.map((view) => [view, [...sections.get(view).querySelectorAll(".row")]]));
const folds = [...document.querySelectorAll("details")];
let shown = { view: "summary", q: "" };
let isTyping = false;

function stateInAddress() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  const given = new URLSearchParams(rest.join("?"));
  const [q, sort] = [given.get("q") ?? "", given.get("sort") ?? ""];
  return { view: sections.has(view) ? view : "summary", q, sort, rows: Number(given.get("rows")) || PAGE };
}

function addressOf({ view, q, sort, rows }) {
  const given = Object.entries({ q, sort, rows: rows > PAGE && rows }).filter(([, value]) => value);
  return `#${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

function matchesIn(view, terms) {
  const found = rowsOf.get(view).map((row) => ({ row, closeness: terms.length ? closeness(row, terms) : 1 }));
  return found.filter((match) => match.closeness);
}

function search(query) {
  const everywhere = (terms) => new Map(asked.map((view) => [view, matchesIn(view, terms)]));
  const terms = termsOf(query);
  const whole = everywhere(terms);
  const isPartial = terms.length > 0 && [...whole.values()].every((matches) => !matches.length);
  return { isSearch: terms.length > 0, isPartial, matches: isPartial ? everywhere(unfinished(terms)) : whole };
}

/** The wanted view if it has a match, or else the one with the closest. */
function viewToShow(wanted, found) {
  if (!found.isSearch || found.matches.get(wanted)?.length) return wanted;
  const closest = (view) => found.matches.get(view).reduce((most, match) => Math.max(most, match.closeness), 0);
  const best = asked.reduce((one, other) => (closest(other) > closest(one) ? other : one));
  if (closest(best)) return best;
  return wanted === "summary" ? (rowsOf.get("stories").length ? "stories" : fullest()) : wanted;
}

function fullest() {
  return asked.reduce((one, other) => (rowsOf.get(other).length > rowsOf.get(one).length ? other : one));
}

function showTabs(view, query, found) {
  for (const tab of tabs) {
    const own = tab.dataset.view;
    const count = found.matches.get(own)?.length;
    tab.ariaCurrent = (own ?? "summary") === view ? "page" : null;
    if (!own) continue;
    tab.hash = addressOf({ view: own, q: query });
    tab.hidden = found.isSearch && !count && own !== view;
    tab.querySelector(".count").textContent = found.isSearch ? count.toLocaleString("en") : "";
  }
}

function statusOf(section, count, found) {
  const all = rowsOf.get(section.id).length.toLocaleString("en");
  if (!found.isSearch) return count ? `${all} in this list` : "Nothing to list.";
  if (count) return `${count.toLocaleString("en")} of ${all} match${found.isPartial ? ", by the start of a word" : ""}`;
  const leftOut = asked.reduce((sum, view) => sum + Number(sections.get(view).dataset.leftOut), 0);
  return `Nothing in this file matches.${leftOut ? ` It leaves out ${leftOut.toLocaleString("en")} rows.` : ""}`;
}

function withHeadings(rows) {
  return rows.flatMap((row, place) => {
    const { group } = row.dataset;
    if (!group || group === rows[place - 1]?.dataset.group) return [row];
    return [Object.assign(document.createElement("h3"), { className: "group", textContent: group }), row];
  });
}

function showRows(section, state, found) {
  const [list, order] = [section.querySelector(".rows"), section.querySelector("select")];
  if (!list) return;
  const matches = found.matches.get(section.id);
  if (order) order.value = [...order.options].some((option) => option.value === state.sort) ? state.sort : "";
  const key = ({ row }) => (order?.value ? Number(row.dataset[order.value]) : 0);
  // A calendar stays in the order of its days.
  if (!matches[0]?.row.dataset.group) matches.sort((a, b) => b.closeness - a.closeness || key(b) - key(a));
  list.replaceChildren(...withHeadings(matches.slice(0, state.rows).map((match) => match.row)));
  section.querySelector(".status").textContent = statusOf(section, matches.length, found);
  section.querySelector(".more").hidden = matches.length <= state.rows;
}

function show() {
  const state = stateInAddress();
  const found = search(state.q);
  shown = { ...state, view: viewToShow(state.view, found) };
  if (box.value !== state.q) box.value = state.q;
  document.body.classList.toggle("searching", found.isSearch);
  showTabs(shown.view, state.q, found);
  for (const [view, section] of sections) section.hidden = view !== shown.view;
  showRows(sections.get(shown.view), shown, found);
  const tab = tabs.find((it) => it.ariaCurrent);
  tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.offsetLeft - 40;
  document.title = `${[state.q, tab.firstChild.data.trim()].filter(Boolean).join(" · ")} · sakiyomi`;
}

function go(state, isNewEntry) {
  history[isNewEntry ? "pushState" : "replaceState"](isNewEntry ? null : history.state, "", addressOf(state));
  show();
}

/** As it was left, with what had been unfolded. */
function restore() {
  isTyping = false;
  const open = new Set(history.state?.open);
  folds.forEach((fold, number) => fold.open === open.has(number) || (fold.open = open.has(number)));
  show();
}

box.addEventListener("input", () => {
  // One search is one step back, however many keys it took.
  go({ ...stateInAddress(), q: box.value, rows: PAGE }, !isTyping);
  isTyping = true;
  scrollTo(0, 0);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.select();
  box.focus();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select")) go({ ...shown, sort: target.value }, false);
});

document.addEventListener("click", (event) => {
  const within = event.target.closest("a[href^='#']");
  if (within && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.pushState(null, "", within.hash);
    restore();
    scrollTo(0, 0);
    if (!within.closest("header")) sections.get(shown.view).querySelector("h2").focus({ preventScroll: true });
  } else if (event.target.matches(".more")) {
    const [top, firstNew] = [scrollY, shown.rows];
    go({ ...shown, rows: shown.rows + PAGE }, false);
    const row = sections.get(shown.view).querySelectorAll(".row")[firstNew];
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    scrollTo(0, top);
  }
});

document.addEventListener(
  "toggle",
  () => history.replaceState({ open: folds.flatMap((fold, number) => (fold.open ? [number] : [])) }, ""),
  true,
);

addEventListener("popstate", restore);
restore();
