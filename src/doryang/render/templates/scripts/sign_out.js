// Drafts of reviews hold users' text, which whoever sits here next must not find.
document.querySelector("form.account")?.addEventListener("submit", () => sessionStorage.clear());
