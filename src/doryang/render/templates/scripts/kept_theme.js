// The choice of light or dark follows the reader from page to page.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
byId("theme").addEventListener("click", () => {
  localStorage.theme = document.documentElement.dataset.theme;
});
