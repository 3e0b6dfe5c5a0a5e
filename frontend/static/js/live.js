// @ts-check
// How htmx behaves here: it sends the CSRF token, reports failures, and never polls over someone's work.
(() => {
  /**
   * @typedef {object} Exchange
   * @property {HTMLElement} target
   * @property {XMLHttpRequest} xhr
   * @property {{elt: HTMLElement, verb: string, triggeringEvent?: Event}} requestConfig
   * @property {Record<string, string>} headers
   * @property {boolean} shouldSwap
   */

  /**
   * @param {string} name
   * @param {(exchange: Exchange, event: Event) => void} listener
   */
  const on = (name, listener) =>
    document.addEventListener(`htmx:${name}`, (event) => listener(/** @type {CustomEvent} */ (event).detail, event));

  /** @param {Exchange} exchange */
  const isPoll = ({ requestConfig }) =>
    !requestConfig.triggeringEvent && /\bevery\b/.test(requestConfig.elt.getAttribute("hx-trigger") ?? "");

  /** @param {XMLHttpRequest} xhr */
  const isProblem = (xhr) => (xhr.getResponseHeader("Content-Type") ?? "").includes("problem+json");

  /** @param {string} message */
  function toast(message) {
    const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));
    if ([...toasts.children].some((shown) => shown.textContent === message)) return;
    const notice = Object.assign(document.createElement("div"), { className: "notice bad", textContent: message });
    toasts.append(notice);
    setTimeout(() => notice.remove(), 8000);
  }

  /** @param {HTMLElement} region */
  function isInUse(region) {
    const selection = getSelection();
    return (
      region.matches("[data-edited], :active") ||
      region.querySelector("[data-edited], :is(input, select, textarea):focus, :focus-visible:not([id])") !== null ||
      document.querySelector("dialog[open]") !== null ||
      (selection !== null && !selection.isCollapsed && region.contains(selection.anchorNode))
    );
  }

  on("configRequest", ({ headers }) => {
    headers["X-CSRF-TOKEN"] = document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
  });

  on("beforeRequest", (exchange, event) => {
    if (isPoll(exchange) && document.hidden) event.preventDefault();
  });

  /** @type {string[]} */
  let unfolded = [];

  on("beforeSwap", (exchange) => {
    if (isProblem(exchange.xhr) || (isPoll(exchange) && isInUse(exchange.target))) exchange.shouldSwap = false;
    unfolded = [...exchange.target.querySelectorAll("details[id][open]")].map((details) => details.id);
  });

  on("afterSwap", () => unfolded.forEach((id) => document.getElementById(id)?.setAttribute("open", "")));

  on("afterRequest", ({ xhr, requestConfig }) => {
    if (xhr.status >= 200 && xhr.status < 300 && requestConfig.verb !== "get") {
      requestConfig.elt.removeAttribute("data-edited");
    }
    if (isProblem(xhr)) toast(JSON.parse(xhr.responseText).detail);
    else if (xhr.status >= 500) toast(`Lopper did not answer properly (status ${xhr.status}).`);
  });

  on("sendError", () => toast("Lopper cannot be reached. What you see may be out of date."));
})();
