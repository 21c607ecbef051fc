// The review queue by keyboard. Without this script, every button still works.
const cards = [...document.querySelectorAll(".task")];
if (!location.hash) cards[0]?.focus({ preventScroll: true });

document.addEventListener("keydown", (event) => {
  const card = event.target.closest(".task");
  if (event.target.matches("textarea, input:not([type=radio])")) {
    if (event.key === "Escape") card?.focus();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      card?.querySelector("[data-submit]")?.click();
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const step = { j: 1, k: -1 }[event.key];
  const control = card?.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (step) {
    cards[card ? cards.indexOf(card) + step : 0]?.focus();
  } else if (control) {
    event.preventDefault();
    control.click();
    card.querySelector("details[open] textarea")?.focus();
  }
});
