// On a narrow screen the list of pages scrolls, and the current one may lie out of sight.
document.querySelectorAll(".places [aria-current]").forEach((link) => {
  const [list, place] = [link.parentElement, link].map((each) => each.getBoundingClientRect());
  link.parentElement.scrollLeft = place.left - list.left - (list.width - place.width) / 2;
});
