; Added to c.scm.
[(namespace_identifier) (this)] @identifier

[(class_specifier) (namespace_definition) (alias_declaration) (concept_definition)] @expand
[(optional_parameter_declaration) (for_range_loop) (using_declaration) (namespace_alias_definition)] @expand

[(lambda_expression) (for_range_loop) (catch_clause)] @scope
