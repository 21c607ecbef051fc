const root = document.getElementById("explorer");

async function fetcher(request) {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "X-Onefact-Form": root.dataset.token,
      "X-Onefact-Space": encodeURIComponent(root.dataset.space),
    },
    body: JSON.stringify(request),
  });
  return response.json();
}

const defaultQuery = "{\n  stale {\n    nodes {\n      record { ref owner text }\n    }\n  }\n}\n";
ReactDOM.createRoot(root).render(React.createElement(GraphiQL, { fetcher, defaultQuery }));
