(identifier) @identifier
(type (string (string_content) @identifier))
(keyword_argument name: (identifier) @skip)

[(import_statement) (import_from_statement) (future_import_statement)] @import

(class_definition name: (identifier) @name) @definition.class
(class_definition
  name: (identifier) @name
  superclasses: (argument_list [(identifier) (attribute) (subscript)] @base)) @definition.class
(function_definition
  name: (identifier) @name parameters: (parameters) @signature return_type: (type)? @type) @definition.function
(decorated_definition definition: (_) @extended) @extent
(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)]) (type) @type) @definition.type

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(assignment left: (identifier) @local type: (type)? @type right: (_)? @value) @declaration
(assignment left: [(pattern_list (identifier) @local) (tuple_pattern (identifier) @local)]) @declaration
(assignment
  left: (attribute object: (identifier) @receiver attribute: (identifier) @field) type: (type)? @type right: (_)? @value)
(parameters (identifier) @local)
(function_definition
  type_parameters: (type_parameter (type [(identifier) @local (constrained_type . (type (identifier) @local))])))
(lambda_parameters (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_parameter . (identifier) @local type: (type) @type)
(typed_default_parameter name: (identifier) @local type: (type) @type)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
; Patterns for the parts of these would double the time to compile the query, which every edit pays.
[(for_statement) (for_in_clause) (as_pattern) (named_expression)] @expand

(return_statement [(identifier) (attribute) (call)] @returns)
(yield [(identifier) (attribute) (call)] @returns)
