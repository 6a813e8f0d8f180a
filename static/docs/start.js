// Starts Swagger UI on the /docs page. The Content-Security-Policy allows no script inside the page itself.

SwaggerUIBundle({
  url: new URL("openapi.json", location.href).href,
  dom_id: "#calls",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
});
