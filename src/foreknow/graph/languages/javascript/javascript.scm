; JavaScript's own form of what typescript.scm says of parameters.
(formal_parameters (identifier) @local)
