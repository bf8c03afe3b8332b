// Behaviour that every page has.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-menu]");
  if (button) button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
  if (event.target.closest("[data-print]")) window.print();
});

// A failed htmx request swaps nothing in, so say that it failed.
function showFailure(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
  notice.setAttribute("role", "alert");
  notice.dataset.failure = "";
  document.getElementById("messages").replaceChildren(notice);
}

document.addEventListener("htmx:sendError", () =>
  showFailure("DupPay could not be reached, so nothing was saved. Check your connection and try again."));

document.addEventListener("htmx:responseError", (event) =>
  showFailure(event.detail.xhr.status === 403
    ? "That was not allowed, so nothing was saved. Reload the page: your role or sign-in may have changed."
    : "Something went wrong, and nothing was saved. Reload the page and try again."));

document.addEventListener("htmx:beforeSwap", (event) => {
  if (!event.detail.isError) document.querySelector("[data-failure]")?.remove();
});
