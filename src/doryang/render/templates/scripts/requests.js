/** Post JSON with the proof that it comes from this page. Gives the reply's JSON, or throws. */
async function post(url, body = {}) {
  const reply = await fetch(url, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "X-CSRF-Token": document.querySelector('meta[name="csrf"]').content,
    },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached. Try again in a moment.");
  });
  if (reply.status === 204) return null;
  if (reply.ok) return reply.json();
  const said = await reply.json().catch(() => ({}));
  const message = reply.status === 401
    ? "You are signed out. Reload the page to sign in again."
    : said.error ?? `The server answered ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status, said });
}
