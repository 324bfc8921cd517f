// Inside [data-filter], a search box and buttons with data-tag choose which [data-tags] items show.
for (const area of document.querySelectorAll("[data-filter]")) {
  const search = area.querySelector("input[type=search]");
  const buttons = [...area.querySelectorAll("button[data-tag]")];
  const items = [...area.querySelectorAll("[data-tags]")];
  const texts = items.map((item) => item.textContent.toLowerCase());
  const more = area.querySelector("[data-more]");
  let limit = more ? Number(more.dataset.more) : Infinity;
  let tag = "";

  const update = () => {
    const words = (search ? search.value : "").toLowerCase().split(/\s+/).filter(Boolean);
    let found = 0;
    items.forEach((item, index) => {
      const wanted =
        (!tag || item.dataset.tags.split(" ").includes(tag)) && words.every((word) => texts[index].includes(word));
      found += wanted;
      item.hidden = !wanted || found > limit;
    });
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.tag === tag);
    for (const count of area.querySelectorAll("[data-count]")) count.textContent = `${found} of ${items.length}`;
    for (const empty of area.querySelectorAll("[data-empty]")) empty.hidden = found > 0;
    if (more) more.hidden = found <= limit;
  };

  search?.addEventListener("input", update);
  more?.addEventListener("click", () => ((limit = Infinity), update()));
  for (const button of buttons) button.addEventListener("click", () => ((tag = button.dataset.tag), update()));
  update();
}
