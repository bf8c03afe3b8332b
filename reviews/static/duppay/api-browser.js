const domNode = document.getElementById("api");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  validatorUrl: null, // it would send the schema's address to an outside service
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
});
