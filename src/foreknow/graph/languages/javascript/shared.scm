; Patterns common to JavaScript and TypeScript. definitions.py and imports.py find what is cheaper to find in code.
[(identifier) (shorthand_property_identifier) (this) (super)] @identifier
(member_expression property: (_) @identifier)

(import_statement) @import
"export" @import
[(export_clause) (namespace_export)] @skip

[(arrow_function) (function_expression) (generator_function) (method_definition)
 (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(if_statement (statement_block) @scope)
(else_clause (statement_block) @scope)
(try_statement (statement_block) @scope)
(while_statement (statement_block) @scope)
(statement_block (statement_block) @scope)

(variable_declarator name: (identifier) @local value: (_)? @value) @declaration
(variable_declarator
  name: (object_pattern
    [(shorthand_property_identifier_pattern) @local @key
     (object_assignment_pattern left: (shorthand_property_identifier_pattern) @local @key)
     (pair_pattern key: (property_identifier) @key value: (identifier) @local)] @declaration)
  value: (_) @value)
(variable_declarator name: (array_pattern (identifier) @local)) @declaration
(shorthand_property_identifier_pattern) @local
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(assignment_pattern left: (identifier) @local)
(function_expression name: (identifier) @local)
(arrow_function parameter: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement left: (identifier) @local)
(assignment_expression left: (member_expression object: (this) @receiver property: (_) @field) right: (_) @value)
(return_statement [(identifier) (this) (member_expression) (call_expression) (new_expression)] @returns)
(arrow_function body: [(call_expression) (new_expression)] @returns)

(function_declaration name: (identifier) @name parameters: (_) @signature) @definition.function
(generator_function_declaration name: (identifier) @name parameters: (_) @signature) @definition.function
