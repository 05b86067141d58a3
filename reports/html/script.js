"use strict";
document.documentElement.classList.add("js");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const visible = (element) => !element.closest("[hidden], details:not([open])") && element.offsetWidth > 0;
const choices = all("#filter select");
const CLEARED = { metric: "", verdict: "", group: "" };
const isOpen = (link) => link.matches(".inflated, .brittle");

// The filter is the address's query, and the open cell is its fragment. The filter acts on the map
// and on the list of evidence under it, and a line above the map says so, also in print.
function filter() {
  const query = new URLSearchParams(location.search);
  const wanted = {};
  for (const choice of choices) {
    choice.value = query.get(choice.name) ?? "";
    if (choice.selectedIndex < 0) choice.value = "";
    wanted[choice.name] = choice.value;
  }
  for (const part of all("[data-metric]")) part.hidden = Boolean(wanted.metric) && part.dataset.metric !== wanted.metric;
  const every = query.has("all");
  one("#unfold").setAttribute("aria-pressed", every);
  const links = all(".map a");
  for (const link of links) {
    const groups = JSON.parse(link.closest("tr").dataset.groups);
    link.hidden =
      link.parentElement.hidden ||
      (wanted.verdict === "open" ? !isOpen(link) : Boolean(wanted.verdict && link.dataset.verdict !== wanted.verdict)) ||
      Boolean(wanted.group && !groups.includes(wanted.group));
    const cell = document.getElementById(link.hash.slice(1));
    cell.classList.toggle("listed", every && !link.hidden);
    if (link.hidden) cell.classList.remove("chosen");
  }
  for (const part of all(".map tr[data-groups], .map tbody, .map")) part.hidden = !part.querySelector("a:not([hidden])");
  const set = choices.filter((choice) => choice.value).map((choice) => choice.selectedOptions[0].text);
  const left = links.filter((link) => !link.hidden).length;
  one("#filtered").hidden = !set.length;
  one("#filtered").textContent = `Filtered to ${set.join(", ")}: ${left} of ${links.length} verdicts.`;
}

// A table that fits keeps its header under the page's own. One that does not scrolls in its box
// or, on a phone, becomes a list. Either way it is one stop for the Tab key.
function fit() {
  const boxes = all(".scroll").filter(visible);
  for (const box of boxes) box.classList.remove("fits", "stacked");
  const fitting = boxes.map((box) => box.scrollWidth <= box.clientWidth);
  const phone = matchMedia("(max-width: 40rem)").matches;
  boxes.forEach((box, at) => {
    box.classList.toggle("fits", fitting[at] || phone);
    if (phone && !fitting[at]) stack(box);
    const links = all("a", box).filter((link) => !link.closest("[hidden]"));
    rove(box, links.find((link) => link.getAttribute("tabindex") === "0") ?? links[0]);
    box.tabIndex = links.length || box.matches(".fits") ? -1 : 0;
  });
}

function stack(box) {
  box.classList.add("stacked");
  const titles = all("thead th", box);
  for (const cell of all("td", box)) cell.dataset.label = titles[cell.cellIndex]?.textContent ?? "";
}

function rove(box, chosen) {
  for (const link of all("a", box)) link.tabIndex = link === chosen ? 0 : -1;
}

function step(link, key) {
  const links = all("a", link.closest(".scroll")).filter(visible);
  const cell = (other) => other.closest("td, th");
  const at = links.indexOf(link);
  const [before, after] = [links.slice(0, at).reverse(), links.slice(at + 1)];
  const inColumn = (others) => others.find((other) => cell(other).cellIndex === cell(link).cellIndex);
  const moves = { ArrowLeft: before[0], ArrowRight: after[0], ArrowUp: inColumn(before), ArrowDown: inColumn(after) };
  return { ...moves, Home: links[0], End: links.at(-1) }[key];
}

// Each entry of the history remembers the link that left it, and where on the screen that stood.
function go(address, link) {
  history.replaceState({ link: [...document.links].indexOf(link), top: link.getBoundingClientRect().top }, "");
  history.pushState(null, "", address);
}

function filtered(changes, address) {
  for (const [key, value] of Object.entries(changes)) {
    if (value) address.searchParams.set(key, value);
    else address.searchParams.delete(key);
  }
  return address;
}

function show() {
  if (one("#filter")) filter();
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".cell")) for (const cell of all(".cell")) cell.classList.toggle("chosen", cell === target);
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  fit();
  return target?.closest("[hidden]") ? one("#map") : target;
}

function arrive() {
  const target = show();
  const link = document.links[history.state?.link];
  if (link && visible(link)) {
    // After this event the browser goes to the fragment, which takes the focus and scrolls.
    const { top } = history.state;
    setTimeout(() => {
      link.focus({ preventScroll: true });
      scrollBy(0, link.getBoundingClientRect().top - top);
    });
  } else if (target && !history.state?.filtering) {
    target.scrollIntoView({ block: target.matches("a") ? "center" : "start" });
    const stop = target.matches("details") ? target.firstElementChild : target;
    if (stop.tabIndex < 0) stop.tabIndex = -1;
    stop.focus({ preventScroll: true });
  }
}

function refilter(changes, fragment = "#map") {
  history.replaceState({ filtering: true }, "");
  history.pushState(null, "", filtered(changes, new URL(fragment, location)));
  show();
}

function save(figure) {
  const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const name = figure.dataset.name.replace(/[^\p{L}\p{N}_+]+/gu, "-").replace(/^-/, "");
  link.download = `${name.slice(-100)}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// Where the browser allows no copying, the entry is left selected.
async function copy(button) {
  const entry = button.previousElementSibling;
  getSelection().selectAllChildren(entry);
  try {
    await navigator.clipboard.writeText(entry.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[href^='#']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    // A link to a verdict that the filter hides clears the filter.
    const only = link.dataset.only;
    const hidden = document.getElementById(link.hash.slice(1))?.closest("[hidden]");
    go(filtered(only || hidden ? { ...CLEARED, metric: only } : {}, new URL(link.href)), link);
    arrive();
  }
  if (target.matches(".save")) save(target.closest("figure"));
  if (target.matches(".copy")) copy(target);
  if (target.matches("#clear")) refilter(CLEARED);
  if (target.matches("#unfold")) refilter({ all: target.getAttribute("aria-pressed") === "true" ? "" : "1" }, "#cells");
});
addEventListener("change", ({ target }) => refilter({ [target.name]: target.value }));
addEventListener("keydown", (event) => {
  const plain = !(event.altKey || event.ctrlKey || event.metaKey);
  const next = plain && event.target.matches(".scroll a") && step(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
});
addEventListener("focusin", ({ target }) => target.matches(".scroll a") && rove(target.closest(".scroll"), target));
addEventListener("toggle", fit, true);
addEventListener("resize", fit);
addEventListener("popstate", arrive);
arrive();

let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details.fold:not([open])");
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
