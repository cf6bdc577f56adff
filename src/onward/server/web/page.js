// Chooses a model, and talks to the server for the views.
"use strict";

const part = (id) => document.getElementById(id);

async function call(path, request) {
  const token = part("token").value.trim();
  const response = await fetch(path, {
    method: request ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(request),
  });
  part("sign-in").hidden = response.status !== 401;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Makes a handler of `work(ask, ...arguments)`, which shows what goes wrong. Once the handler has been called
// again, or another model chosen, `ask` never returns, so that a late answer cannot replace a newer one.
function action(model, work) {
  let latest = 0;
  const view = part("view").firstElementChild;
  return (...parameters) => {
    const turn = ++latest;
    const ask = async (query, request) => {
      const answer = call(`v1/${query}`, { ...request, model: model.name });
      await answer.catch(() => {});
      return turn === latest && view.isConnected ? answer : new Promise(() => {});
    };
    return reporting(work(ask, ...parameters));
  };
}

function reporting(promise) {
  show(part("problem"));
  return promise.catch((error) => show(part("problem"), error.message));
}

function onSubmit(form, handler) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handler();
  });
}

function choose(model, button) {
  for (const other of part("models").children) other.setAttribute("aria-pressed", other === button);
  show(part("view"), part(`${model.kind}-view`).content.cloneNode(true));
  new { sessions: SessionsView, routes: RoutesView }[model.kind](model);
}

async function start() {
  const { models } = await call("v1/models");
  show(part("models"), models.map((model) =>
    html("button", { onclick: (event) => choose(model, event.currentTarget) }, `${model.name} · ${model.kind}`)));
  part("models").firstElementChild.click();
}

onSubmit(part("sign-in"), () => reporting(start()));
reporting(start());
