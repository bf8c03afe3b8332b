// A text box prints only the lines that show, so the page prints a copy of its text.
document.getElementById("letter").addEventListener("input", (event) => {
  document.getElementById("printed-letter").textContent = event.target.value;
});
