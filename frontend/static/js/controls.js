// @ts-check
// The menu, copy buttons, confirmations and forms. Listens on the document, so swaps need no set-up.
(() => {
  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /**
   * @param {string} loss what going ahead will do or lose
   * @param {DOMStringMap} words
   * @param {() => void} proceed
   */
  function confirmFirst(loss, words, proceed) {
    const dialog = /** @type {HTMLDialogElement} */ (byId("confirm-dialog"));
    byId("confirm-title").textContent = words.confirmTitle ?? "Are you sure?";
    byId("confirm-text").textContent = loss;
    byId("confirm-button").textContent = words.confirmLabel ?? "Continue";
    byId("confirm-button").classList.toggle("danger", !("confirmSafe" in words));
    dialog.returnValue = "";
    dialog.addEventListener("close", () => dialog.returnValue === "yes" && proceed(), { once: true });
    dialog.showModal();
  }

  /** @param {HTMLElement} button */
  async function copy(button) {
    const code = /** @type {HTMLElement} */ (button.parentElement?.querySelector("pre"));
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // There is no clipboard over plain HTTP.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }

  /** @type {HTMLFormElement | null} */
  let confirmed = null;

  // Captures, so that it comes before htmx's own listener on the form.
  document.addEventListener(
    "submit",
    (event) => {
      const form = /** @type {HTMLFormElement} */ (event.target);
      const asker = [event.submitter, form].find((element) => element?.dataset.confirm);
      if (!asker || confirmed === form) return;
      event.preventDefault();
      event.stopPropagation();
      confirmFirst(asker.dataset.confirm ?? "", asker.dataset, () => {
        confirmed = form;
        // A live update may have replaced the form while the dialog was open.
        if (!form.isConnected) document.body.append(Object.assign(form, { hidden: true }));
        form.requestSubmit(event.submitter);
        confirmed = null;
      });
    },
    true,
  );

  // A double click must not post twice. The mark lapses, since a download never leaves the page.
  document.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const method = event.submitter?.getAttribute("formmethod") ?? form.getAttribute("method");
    if (event.defaultPrevented || method !== "post") return;
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    setTimeout(() => (form.ariaBusy = null), 3000);
  });

  document.addEventListener("htmx:confirm", (event) => {
    const { question, elt, issueRequest } = /** @type {CustomEvent} */ (event).detail;
    if (!question) return;
    event.preventDefault();
    confirmFirst(question, elt.dataset, () => issueRequest(true));
  });

  // Until then htmx has not taken its forms over, and a submit would only reload the page.
  let loaded = false;
  document.addEventListener("DOMContentLoaded", () => {
    loaded = true;
    // Without autocomplete, only the user can have flipped one.
    for (const element of document.querySelectorAll("form[hx-post][autocomplete=off] [data-submit-on-change] input")) {
      const early = /** @type {HTMLInputElement} */ (element);
      if (early.checked !== early.defaultChecked) early.form?.requestSubmit();
    }
  });

  document.addEventListener("change", (event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    if (field.closest("[data-submit-on-change]") && (loaded || !field.form?.matches("[hx-post]"))) {
      field.form?.requestSubmit();
    }
  });

  // Kept in this tab alone, and not in the address, since SQL can be long and may hold private values.
  for (const form of document.querySelectorAll("form[data-remember]")) {
    const fields = [...form.querySelectorAll("textarea")];
    const key = (/** @type {HTMLTextAreaElement} */ field) => `${location.pathname} ${field.name}`;
    const remember = () => fields.forEach((field) => sessionStorage.setItem(key(field), field.value));
    form.addEventListener("input", remember);
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (fields[0].defaultValue && visit?.type !== "reload") {
      remember();
    } else if (sessionStorage.getItem(key(fields[0]))) {
      fields.forEach((field) => (field.value = sessionStorage.getItem(key(field)) ?? ""));
      addEventListener("load", () => /** @type {HTMLFormElement} */ (form).requestSubmit());
    }
  }

  // After Back, a field would show the choice that led away from this page, beside this page's figures.
  addEventListener("pageshow", (event) => {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (event.persisted || visit?.type === "back_forward") {
      document.querySelectorAll("[data-submit-on-change]").forEach((element) => element.closest("form")?.reset());
    }
  });

  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (button?.matches("[data-copy]")) void copy(button);
    if (button?.matches(".menu-button")) button.ariaExpanded = String(button.ariaExpanded !== "true");
  });

  // A fold hides neither an error nor a field that must be filled in.
  for (const fold of document.querySelectorAll("details:has([aria-invalid=true], [required])")) fold.setAttribute("open", "");
  /** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid=true]"))?.focus();
})();
