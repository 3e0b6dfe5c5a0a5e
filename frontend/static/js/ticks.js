// @ts-check
// Ticking tables in the overview. While any is ticked, the list holds still.
(() => {
  /** @param {string} selector */
  const boxes = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);

  /** @param {boolean} [all] ticks or unticks every table */
  function update(all) {
    const ticks = boxes("[data-tick]");
    if (all !== undefined) ticks.forEach((tick) => (tick.checked = all));
    const count = ticks.filter((tick) => tick.checked).length;
    for (const head of boxes("[data-tick-all]")) {
      head.checked = count === ticks.length;
      head.indeterminate = count > 0 && count < ticks.length;
    }
    document.getElementById("ticks")?.toggleAttribute("data-edited", count > 0);
  }

  document.addEventListener("change", (event) => {
    const box = /** @type {HTMLInputElement} */ (event.target);
    if (box.matches("[data-tick], [data-tick-all]")) update(box.matches("[data-tick]") ? undefined : box.checked);
  });

  document.addEventListener("click", (event) => {
    const id = /** @type {HTMLElement} */ (event.target).id;
    if (id === "tick-page" || id === "untick") update(id === "tick-page");
  });

  update();
})();
