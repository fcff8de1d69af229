[(identifier) "this" "super"] @identifier
(value_argument . (identifier) @skip . "=")
(return_expression label: (identifier) @skip)
(infix_expression . (_) @object . (identifier) @member)

(package_header (qualified_identifier) @package)
(import (qualified_identifier)) @import

(class_declaration name: (identifier) @name) @definition.class
(class_declaration name: (identifier) @name (delegation_specifiers (delegation_specifier) @base)) @definition.class
(object_declaration name: (identifier) @name) @definition.object
(object_declaration name: (identifier) @name (delegation_specifiers (delegation_specifier) @base)) @definition.object
(object_literal "object" @name (delegation_specifiers (delegation_specifier) @base)) @definition.object
(enum_entry (identifier) @name) @definition.constant
(enum_entry (identifier) @name (class_body)) @definition.trait
(type_alias type: (identifier) @name (user_type)? @type) @definition.type
; A companion's members count as its class's.
(companion_object name: (identifier) @name @definition.companion)
(class_declaration
  name: (identifier) @name
  (class_body (companion_object (delegation_specifiers (delegation_specifier) @base)))) @definition.class
(class_declaration "interface" name: (identifier) @name) @definition.interface
(class_declaration name: (identifier) @name (enum_class_body)) @definition.enum

(class_parameter (identifier) @name . [(user_type) (nullable_type) (function_type)] @type) @definition.parameter
(secondary_constructor "constructor" @name (function_value_parameters) @signature) @definition.constructor
(function_declaration
  name: (identifier) @name
  (function_value_parameters) @signature
  [(user_type) (nullable_type)]? @type) @definition.function
(function_declaration [(user_type) (nullable_type)] @receiver name: (identifier) @name) @definition.function
(property_declaration
  [(user_type) (nullable_type)] @receiver (variable_declaration (identifier) @name)) @definition.function
(function_body (call_expression) @returns)

[(block) (lambda_literal) (anonymous_function) (for_statement) (catch_block) (when_expression) (setter)] @scope

(variable_declaration (identifier) @local [(user_type) (nullable_type)]? @type)
(property_declaration (variable_declaration (identifier) @local)) @declaration
(property_declaration
  (variable_declaration (identifier) @local)
  [(identifier) (call_expression) (navigation_expression) (as_expression)] @value)
(parameter (identifier) @local [(user_type) (nullable_type)]? @type)
(catch_block (identifier) @local (user_type) @type)
(setter (identifier) @local)
(type_parameter (identifier) @local @import @note.generic (user_type)? @type)

(annotated_lambda) @expand
(call_expression . (identifier) @note.built . (type_arguments "<" @import))
