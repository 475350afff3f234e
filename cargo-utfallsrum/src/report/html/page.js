"use strict";
const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
};
root.classList.add("scripted");

const unfold = (element) => {
  for (let it = element; it; it = it.parentElement) {
    it.hidden = false;
    if (it.matches("details")) it.open = true;
  }
};

// A link's target may be folded away, or hidden by the filter.
const unfoldTarget = (hash) => unfold(document.getElementById(hash.slice(1)));

addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link) unfoldTarget(link.hash);
  if (target.matches(".copy")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    // Unlike navigator.clipboard, this also works on a page that is served without TLS.
    target.classList.toggle("done", document.execCommand("copy"));
    setTimeout(() => target.classList.remove("done"), 2000);
  }
});

const form = document.getElementById("filter");
if (form) {
  // Unfolding more rows than this at once would stall the page.
  const MOST_UNFOLDED = 400;
  const { query, state, count } = form.elements;
  const groups = document.querySelectorAll("[data-group]");
  const items = [...document.querySelectorAll("[data-state]")];
  let texts;

  // Hides what the filter does not keep. Returns the first item that it keeps, if it is set.
  const apply = () => {
    texts ??= items.map((item) => {
      const parts = item.matches("details") ? item.querySelectorAll("summary, tbody") : [item];
      const text = [...parts].map((part) => part.textContent).join(" ");
      return `${text} ${item.dataset.words ?? ""}`.toLowerCase();
    });
    const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
    const choice = state.value;
    const kept = items.filter((item, index) => {
      const fits = choice === "all" || choice === item.dataset.state;
      item.hidden = !(fits && words.every((word) => texts[index].includes(word)));
      return !item.hidden;
    });
    const isFiltered = words.length > 0 || choice !== "all";
    form.classList.toggle("filtered", isFiltered);
    for (const group of groups) {
      group.hidden = isFiltered && !group.querySelector("[data-state]:not([hidden])");
      if (isFiltered && kept.length <= MOST_UNFOLDED && group.matches("details")) group.open = true;
    }
    // Someone who pastes a surface's key wants to see its classes.
    const key = `${words.join(" ")}${query.value.includes("@") ? "" : "@"}`;
    for (const item of kept) {
      if (item.matches(".space") && words.length > 0 && `\n${item.dataset.words}`.toLowerCase().includes(`\n${key}`)) item.open = true;
    }
    count.value = isFiltered ? `${kept.length} of ${items.length}` : "";
    return isFiltered ? kept[0] : undefined;
  };

  const showFirst = (first) => {
    if (!first) return;
    unfold(first.parentElement);
    const { top } = first.getBoundingClientRect();
    if (top < form.getBoundingClientRect().bottom || top > innerHeight * 0.85) first.scrollIntoView();
  };

  // The filter is kept in the history's entry, so that Back finds it again.
  const remember = () => history.replaceState({ query: query.value, state: state.value }, "");
  const update = () => {
    showFirst(apply());
    remember();
  };

  form.hidden = false;
  form.oninput = update;
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("hashchange", remember);
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted || !history.state) return;
    query.value = history.state.query;
    state.value = history.state.state;
    const first = apply();
    unfoldTarget(location.hash);
    if (!location.hash) showFirst(first);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      query.focus();
    } else if (event.key === "Escape") {
      form.reset();
      update();
    }
  });
}
unfoldTarget(location.hash);
