"use strict";
const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
};

const form = document.getElementById("filter");
if (form) {
  // Unfolding more rows than this at once would stall the page.
  const MOST_UNFOLDED = 400;
  const { query, state, count } = form.elements;
  const groups = document.querySelectorAll("[data-group]");
  const items = [...document.querySelectorAll("[data-state]")];
  let texts;

  const apply = () => {
    texts ??= items.map((item) => {
      const parts = item.matches("details") ? item.querySelectorAll("summary, tbody") : [item];
      const text = [...parts].map((part) => part.textContent).join(" ");
      return `${text} ${item.dataset.words ?? ""}`.toLowerCase();
    });
    const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
    let shown = 0;
    items.forEach((item, index) => {
      const fits = state.value === "all" || state.value === item.dataset.state;
      item.hidden = !(fits && words.every((word) => texts[index].includes(word)));
      shown += !item.hidden;
    });
    const isFiltered = words.length > 0 || state.value !== "all";
    for (const group of groups) {
      group.hidden = isFiltered && !group.querySelector("[data-state]:not([hidden])");
      if (isFiltered && shown <= MOST_UNFOLDED && group.matches("details")) group.open = true;
    }
    count.value = isFiltered ? `${shown} of ${items.length}` : "";
  };

  form.hidden = false;
  form.oninput = apply;
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      query.focus();
    } else if (event.key === "Escape") {
      form.reset();
      apply();
    }
  });
}
