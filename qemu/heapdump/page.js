// Names come from the target. They enter the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const heap = JSON.parse(byId("data").textContent);

const OTHER_COLOURS = ["#ffffff", "#8a7352", "#7c8698", "#000000", "#d9dde4", "#a9b1bf"];
const TYPE_COLOURS = ["#d9480f", "#1c7ed6", "#2f9e44", "#f2b705", "#862e9c", "#15aabf", "#e64980",
  "#94b81e", "#364fc7", "#ffa8a8"];
const colourOf = (filler) => OTHER_COLOURS[filler] ??
  TYPE_COLOURS[(filler - heap.others.length) % TYPE_COLOURS.length];
const nameOf = (filler) => heap.others[filler] ?? heap.types[filler - heap.others.length].name;

const number = (value) => value.toLocaleString("en");
const signed = (value) => (value > 0 ? "+" : "") + (value ? number(value) : "");

const COLUMNS = [
  {key: "name", title: "Type"},
  {key: "retained", title: "Retained", format: number},
  {key: "size", title: "Bytes", format: number},
  {key: "count", title: "Objects", format: number},
  {key: "garbage", title: "Garbage", format: number},
  ...(heap.since ? [
    {key: "moreSize", title: "Growth", format: signed},
    {key: "moreCount", title: "In objects", format: signed},
  ] : []),
];

const view = {order: "retained", chosen: null};
const cellButtons = new Map();

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const swatch = (filler) =>
  make("span", {className: "swatch", style: `background: ${colourOf(filler)}`});

function typeRow(type) {
  const figures = COLUMNS.slice(1).map(({key, format}) =>
    make("td", {className: format === signed && type[key] > 0 ? "grown" : ""}, format(type[key])));
  return make("tr", {onclick: () => choose(view.chosen === type ? null : type)},
    make("td", {}, make("button", {}, swatch(type.filler), type.name)), ...figures);
}

function showTypes() {
  const wanted = byId("filter").value.toLowerCase();
  const byName = view.order === "name";
  const types = heap.types.filter((type) => type.name.toLowerCase().includes(wanted));
  types.sort((a, b) => byName ? a.name.localeCompare(b.name) : b[view.order] - a[view.order]);
  byId("types").replaceChildren(...types.map((type) => type.row));
  for (const {key, header} of COLUMNS)
    header.ariaSort = key !== view.order ? "none" : byName ? "ascending" : "descending";
}

function details(type) {
  const holders = type.holders.map(([name, links]) => `${number(links).padStart(9)}  ${name}`);
  const examples = type.examples.map(({address, retained, lines}, index) =>
    make("details", {open: index === 0},
      make("summary", {}, `${address} retains ${number(retained)} bytes`),
      make("pre", {}, lines.join("\n"))));
  if (!examples.length)
    return [make("h2", {}, `No ${type.name} is alive`)];
  return [make("h2", {}, `Why ${type.name} is alive`), ...examples,
    make("h3", {}, "Links to this type, by where they lie"), make("pre", {}, holders.join("\n"))];
}

function choose(type) {
  view.chosen = type;
  for (const other of heap.types)
    other.row.classList.toggle("chosen", other === type);
  for (const [cell, button] of cellButtons)
    button.classList.toggle("holding", cell.fill.some(([filler]) => filler === type?.filler));
  byId("details").replaceChildren(
    ...(type ? details(type) : [make("h3", {}, "Choose a type to see why it is alive.")]));
}

function cellButton(cell) {
  let level = 0;
  const bands = cell.fill.map(([filler, bytes]) =>
    `${colourOf(filler)} ${level}% ${level += 100 * bytes / heap.cellSize}%`);
  const lines = [cell.address + (cell.place ? `, in ${cell.place}` : ""),
    ...cell.fill.map(([filler, bytes]) => `${number(bytes).padStart(9)}  ${nameOf(filler)}`)];
  const button = make("button", {
    title: lines.join("\n"),
    style: `background: linear-gradient(to top, ${bands.join(", ")}, transparent 0)`,
    onclick: () => byId("cell").replaceChildren(lines.join("\n")),
  });
  cellButtons.set(cell, button);
  return button;
}

function showMap() {
  const pages = heap.cellSize / heap.pageSize;
  byId("scale").append(`${number(heap.cellSize)} bytes a square`,
    pages > 1 ? ` (${number(pages)} pages)` : "");
  for (const bank of heap.banks) {
    byId("banks").append(make("h3", {}, `Bank at ${bank.base}, ${number(bank.size)} bytes`),
      make("div", {className: "cells"}, ...bank.cells.map(cellButton)));
  }
  byId("banks").style.setProperty("--cell", cellButtons.size > 300 ? "12px" : "24px");
  const present = new Set([...cellButtons.keys()].flatMap((cell) => cell.fill.map(([f]) => f)));
  heap.others.forEach((name, filler) =>
    present.has(filler) && byId("legend").append(make("span", {}, swatch(filler), name), " "));
}

heap.types.forEach((type, index) => {
  type.filler = heap.others.length + index;
  type.row = typeRow(type);
});
for (const column of COLUMNS) {
  const onclick = () => {
    view.order = column.key;
    showTypes();
  };
  column.header = make("th", {}, make("button", {onclick}, column.title));
  byId("columns").append(column.header);
}
byId("where").append(heap.where, heap.since ? `, with growth since ${heap.since}` : "");
byId("summary").append(heap.summary.join("; "));
byId("filter").oninput = showTypes;
showTypes();
showMap();
choose(null);
