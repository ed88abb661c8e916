"use strict";
const INITIAL_ROW_COUNT = 15;
const PNG_WIDTH = 2400;

// A string child becomes a text node, so corpus text is never parsed as HTML.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const normalizeText = (text) => text.trim().normalize("NFKC").toLowerCase();
const parseNumber = (text) => parseFloat(text.replaceAll(",", ""));

// A table of words that can be searched and sorted. Only the visible rows are in the DOM.
class WordTable {
  constructor(container, index) {
    this.container = Object.assign(container, { id: `words-${index}` });
    this.body = container.querySelector("tbody");
    this.headers = [...container.querySelectorAll("th")];
    const formsColumn = this.headers.findIndex((header) => header.textContent === "forms counted");
    this.entries = [...this.body.rows].map((row) => {
      const cells = [...row.cells].map((cell) => cell.textContent.trim());
      return { row, cells, word: normalizeText(cells[0]), forms: normalizeText(cells[formsColumn] ?? "") };
    });
    this.query = "";
    this.maxRows = INITIAL_ROW_COUNT;

    const label = "Find a word";
    this.searchInput = createElement("input", { type: "search", placeholder: label, ariaLabel: label });
    this.searchInput.oninput = () => searchTables(this);
    this.otherMatches = createElement("span", { className: "aside", role: "status" });
    this.countLabel = createElement("span", { className: "aside" });
    this.moreButton = createElement("button", { type: "button" }, "Show more");
    this.moreButton.onclick = () => {
      this.maxRows *= 4;
      this.renderRows();
    };
    container.prepend(createElement("p", { className: "controls" }, this.searchInput, " ", this.otherMatches));
    container.append(createElement("p", { className: "controls" }, this.moreButton, " ", this.countLabel));
    this.headers.forEach((header, column) => {
      const onclick = () => this.sortRows(column);
      header.append(createElement("button", { type: "button", onclick }, ...header.childNodes));
    });
    this.renderRows();
  }

  // An exact match comes first.
  findMatches(query) {
    const matches = this.entries.filter(({ word, forms }) => word.includes(query) || forms.includes(query));
    return matches.sort((a, b) => (b.word === query) - (a.word === query));
  }

  // Empty cells come last in either order.
  sortRows(column) {
    const header = this.headers[column];
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    this.headers.forEach((otherHeader) => otherHeader.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const compareNumbers = (a, b) => parseNumber(a) - parseNumber(b);
    const compareCells = header.matches(".number") ? compareNumbers : new Intl.Collator().compare;
    this.entries.sort((first, second) => {
      const [a, b] = [first.cells[column], second.cells[column]];
      return !a - !b || sign * compareCells(a, b);
    });
    this.renderRows();
  }

  renderRows() {
    const matches = this.findMatches(this.query);
    const visibleEntries = matches.slice(0, this.maxRows);
    this.body.replaceChildren(...visibleEntries.flatMap((entry) => this.getRowElements(entry)));
    this.moreButton.hidden = visibleEntries.length === matches.length;
    this.countLabel.textContent = matches.length
      ? `${visibleEntries.length} of ${matches.length.toLocaleString("en")} shown`
      : "No word in this table matches.";
  }

  // Return the entry's row and, if it is expanded, the row of its details.
  getRowElements(entry) {
    const { row } = entry;
    if (!entry.isInitialized) {
      entry.isInitialized = true;
      row.hidden = false;
      this.headers.forEach((header, column) => (row.cells[column].className = header.className));
      const templateIds = row.dataset.templates?.match(/\S+/g);
      if (templateIds) addExpandButton(entry, templateIds);
    }
    return entry.detailsRow ? [row, entry.detailsRow] : [row];
  }
}

// The word becomes a <button>, so that the browser provides the keyboard handling.
function addExpandButton(entry, templateIds) {
  const { row } = entry;
  const button = createElement("button", { type: "button", ariaExpanded: "false" }, entry.cells[0]);
  row.cells[0].replaceChildren(button);
  row.onclick = () => {
    if (entry.detailsRow) {
      entry.detailsRow.remove();
      entry.detailsRow = null;
    } else {
      const fragments = templateIds.map((id) => document.getElementById(id).content.cloneNode(true));
      const columns = createElement("div", { className: "columns" }, ...fragments);
      const cell = createElement("td", { colSpan: row.cells.length }, columns);
      entry.detailsRow = createElement("tr", { className: "expanded" }, cell);
      row.after(entry.detailsRow);
    }
    button.ariaExpanded = String(Boolean(entry.detailsRow));
  };
}

// Filter `table` by its search input, and link to the other tables that have a match.
function searchTables(table) {
  const query = normalizeText(table.searchInput.value);
  table.query = query;
  table.renderRows();
  const otherTables = tables.filter((other) => query && other !== table && other.findMatches(query).length);
  const links = otherTables.map((other) => {
    const onclick = () => {
      other.searchInput.value = table.searchInput.value;
      searchTables(other);
    };
    return createElement("a", { href: `#${other.container.id}`, onclick }, other.container.dataset.title);
  });
  table.otherMatches.replaceChildren(links.length ? "Found in: " : "", ...links);
}

async function convertToPng(url) {
  const image = createElement("img", { src: url });
  await image.decode();
  const height = (PNG_WIDTH * image.naturalHeight) / image.naturalWidth;
  const canvas = createElement("canvas", { width: PNG_WIDTH, height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// `image` is an <img> or an inline <svg>.
function addDownloadLinks(image) {
  const url = image.src ?? `data:image/svg+xml,${encodeURIComponent(image.outerHTML)}`;
  const [, format] = url.match(/^data:image\/([a-z]+)/);
  const createLink = (extension, properties) => {
    const download = `${image.dataset.name}.${extension}`;
    return createElement("a", { className: "save", download, ...properties }, `Save ${extension.toUpperCase()}`);
  };
  const caption = image.parentElement.querySelector("figcaption");
  caption.append(" ", createLink(format, { href: url }));
  if (format === "svg") {
    const onclick = async (event) => {
      event.preventDefault();
      createLink("png", { href: await convertToPng(url) }).click();
    };
    caption.append(" ", createLink("png", { href: "#", onclick }));
  }
}

const tables = [...document.querySelectorAll(".searchable")].map((container, index) => new WordTable(container, index));
document.querySelectorAll("figure > [data-name]").forEach(addDownloadLinks);

// Open every <details> while the page is printed.
let closedDetails = [];
addEventListener("beforeprint", () => {
  closedDetails = [...document.querySelectorAll("details:not([open])")];
  closedDetails.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => closedDetails.forEach((details) => (details.open = false)));
