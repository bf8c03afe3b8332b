// Copies a secret. Over plain http a browser offers no clipboard, so the text is selected too.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const secret = document.getElementById(button.dataset.copy);
  const status = document.getElementById("copied");
  getSelection().selectAllChildren(secret);
  try {
    await navigator.clipboard.writeText(secret.textContent);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "It is selected. Press Ctrl+C to copy it.";
  }
});
