// @ts-check
// What a table's forms do between saves. The server checks all of it again.
(() => {
  /** @param {string} id */
  const control = (id) => /** @type {HTMLSelectElement} */ (document.getElementById(id));

  /**
   * @param {HTMLElement} field
   * @param {boolean} shown
   */
  function show(field, shown) {
    /** @type {HTMLElement} */ (field.closest(".field")).hidden = !shown;
  }

  /** @param {string} type the partition column's type; empty for none */
  function offerUnitsFor(type) {
    const granularity = control("mergePredicate.granularity");
    const range = control("mergePredicate.range");
    range.disabled = type !== "INT64";
    granularity.disabled = type === "INT64" || type === "";
    show(range, type === "INT64");
    show(granularity, type !== "INT64");
    /** @type {HTMLOptionElement} */ (granularity.querySelector("[value=HOURLY]")).disabled = type === "DATE";
    control("no-hours").hidden = type !== "DATE";
    if (type === "DATE" && granularity.value === "HOURLY") granularity.value = "DAILY";
  }

  document.addEventListener("change", (event) => {
    const field = /** @type {HTMLSelectElement} */ (event.target);
    if (field.id === "mergePredicate.column") {
      // A new table takes a predicate only once it has a partition column.
      const hadNone = control("mergePredicate.granularity").disabled && control("mergePredicate.range").disabled;
      const predicate = /** @type {HTMLInputElement} */ (document.getElementById("mergePredicate.enabled"));
      if (field.form?.id === "add-table" && (hadNone || field.value === "")) predicate.checked = field.value !== "";
      offerUnitsFor(field.selectedOptions[0].dataset.type ?? "");
    }
    // A softly deleted key keeps its row, so an insert of it is not new.
    const trust = /** @type {HTMLInputElement | null} */ (document.getElementById("trustInserts"));
    if (field.id === "deletes" && field.value === "SOFT" && trust?.checked) {
      trust.checked = false;
      control("trust-turned-off").hidden = false;
    }
  });

  // A switch must not stay flipped when its save never arrived.
  document.addEventListener("htmx:afterRequest", (event) => {
    const { elt, xhr } = /** @type {CustomEvent} */ (event).detail;
    if (elt.isConnected && elt.matches("form[data-reset-on-failure]") && ![200, 412, 422].includes(xhr.status)) elt.reset();
  });
})();
