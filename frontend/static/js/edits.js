// @ts-check
// Marks a form that has been edited, and asks before its edits are left unsaved.
(() => {
  const EDITED = "main form[data-edited]:is([method=post], [hx-post]):not([data-remember], [data-leave-freely])";

  /** @type {HTMLFormElement | null} */
  let submitted = null;

  document.addEventListener("input", (event) => {
    submitted = null;
    /** @type {HTMLInputElement} */ (event.target).form?.setAttribute("data-edited", "");
  });

  document.addEventListener("reset", (event) => /** @type {HTMLFormElement} */ (event.target).removeAttribute("data-edited"));

  // On the window, so that it sees whether a confirmation or htmx has taken the submit over.
  addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!event.defaultPrevented && form.method === "post") submitted = form;
  });

  addEventListener("beforeunload", (event) => {
    const edited = [...document.querySelectorAll(EDITED)].some((form) => form !== submitted);
    // A refused or previewed form comes back with edits that no input event has told of.
    const returned = submitted === null && document.querySelector("[data-unsaved]") !== null;
    submitted = null;
    if (edited || returned) event.preventDefault();
  });
})();
