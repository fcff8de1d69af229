; Parameters in JavaScript. typescript.scm has the TypeScript form.
(formal_parameters (identifier) @local)
