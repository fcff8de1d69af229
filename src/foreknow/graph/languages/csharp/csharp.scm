[(identifier) (predefined_type) "this" "base"] @identifier
(argument name: (identifier) @skip)
(attribute_argument name: (identifier) @skip)
(tuple_element name: (identifier) @skip)
(subpattern . (identifier) @skip)
(anonymous_object_creation_expression (identifier) @skip . "=")
(namespace_declaration name: (_) @skip)
(file_scoped_namespace_declaration name: (_) @skip)
[(using_directive) (extern_alias_directive)] @skip
(member_access_expression
  expression: (parenthesized_expression (cast_expression type: (_) @object)) name: (identifier) @member)

(enum_declaration name: (identifier) @name) @definition.enum
(enum_member_declaration name: (identifier) @name) @definition.constant
(delegate_declaration name: (identifier) @name parameters: (_) @signature) @definition.type

(method_declaration returns: (_) @type name: (identifier) @name parameters: (_) @signature) @definition.method
(local_function_statement type: (_) @type name: (identifier) @name parameters: (_) @signature) @definition.function
(constructor_declaration name: (identifier) @name parameters: (_) @signature) @definition.constructor
(property_declaration type: (_) @type name: (identifier) @name) @definition.field
(event_declaration type: (_) @type name: (identifier) @name) @definition.field
(field_declaration (variable_declaration (variable_declarator name: (identifier) @name))) @definition.field
(event_field_declaration (variable_declaration (variable_declarator name: (identifier) @name))) @definition.field

[
  (block) (lambda_expression) (anonymous_method_expression) (for_statement) (foreach_statement) (catch_clause)
  (switch_expression_arm) (query_expression) (operator_declaration) (conversion_operator_declaration)
  (indexer_declaration)
] @scope

(variable_declaration type: (_) @type (variable_declarator name: (identifier) @local))
(variable_declarator name: (identifier) @local "=" (_) @value)
(parameter type: (_)? @type name: (identifier) @local)
(parameter_list type: (_) @type name: (identifier) @local)
(parenthesized_variable_designation name: (identifier) @local)
(let_clause . (identifier) @local)
(type_parameter name: (identifier) @local)
(implicit_parameter) @local

(attribute name: (_) @import @note.attribute)

; As patterns, these would double the time that the query takes to compile.
[
  (class_declaration) (record_declaration) (struct_declaration) (interface_declaration)
  (object_creation_expression) (implicit_object_creation_expression)
  (foreach_statement) (catch_declaration) (declaration_expression) (declaration_pattern) (recursive_pattern)
  (from_clause)
] @expand
