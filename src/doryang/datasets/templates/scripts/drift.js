// Reading the page writes nothing, so the page itself asks for a measurement when one is due.
if (document.querySelector("#measuring[data-due]")) post("/drift");
