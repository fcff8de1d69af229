; A qualified name is captured as one identifier, including its backslashes.
[(name) (qualified_name) (relative_name) (variable_name) (relative_scope)] @identifier
(argument name: (name) @skip)

(namespace_definition name: (namespace_name) @package)
(namespace_definition) @expand
(namespace_use_declaration) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @expand

[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration) (anonymous_class)] @expand
[(function_definition) (method_declaration) (property_declaration) (const_element)] @expand
[(simple_parameter) (property_promotion_parameter) (assignment_expression) (catch_clause)] @expand
(enum_case name: (name) @name) @definition.constant
(function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument (_ . (string_content) @name .)))
  (#eq? @_define "define")) @definition.constant

[(anonymous_function) (arrow_function)] @scope
(return_statement (_) @returns)
