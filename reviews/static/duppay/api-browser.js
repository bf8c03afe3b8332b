// Starts Swagger UI. It would otherwise send the schema's address to an outside validator.
const domNode = document.getElementById("api");
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1 });
