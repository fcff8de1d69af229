; Impl blocks, attributes and macros are read by syntax.py and macros.py.
[(identifier) (type_identifier) (primitive_type) (self) (crate) (super)] @identifier
(field_expression field: (field_identifier) @identifier)
(await_expression "await" @identifier)
((metavariable) @identifier (#eq? @identifier "$crate"))
[(lifetime) (label) (visibility_modifier) (self_parameter) (token_tree_pattern)] @skip

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

(mod_item name: (identifier) @name body: (declaration_list)) @definition.namespace
(struct_item name: (type_identifier) @name) @definition.struct
(union_item name: (type_identifier) @name) @definition.struct
(enum_item name: (type_identifier) @name) @definition.enum
(enum_variant name: (identifier) @name) @definition.constant
(field_declaration name: (field_identifier) @name type: (_) @type) @definition.field
(trait_item name: (type_identifier) @name) @definition.trait
(trait_item name: (type_identifier) @name bounds: (trait_bounds (_) @base)) @definition.trait
(type_item name: (type_identifier) @name type: (_) @type) @definition.type
(associated_type name: (type_identifier) @name bounds: (_)? @type) @definition.type
(const_item name: (identifier) @name type: (_) @type) @definition.constant
(static_item name: (identifier) @name type: (_) @type) @definition.constant
(macro_definition name: (identifier) @name) @definition.macro
(function_item name: (identifier) @name parameters: (parameters) @signature return_type: (_)? @type) @definition.function
(function_signature_item
  name: (identifier) @name parameters: (parameters) @signature return_type: (_)? @type) @definition.function

[(block) (closure_expression) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

(parameter pattern: (identifier) @local type: (_) @type @value)
(closure_parameters (identifier) @local)
(type_parameter name: (type_identifier) @local bounds: (trait_bounds)? @type)
(const_parameter name: (identifier) @local)
(let_declaration pattern: (identifier) @local type: (_)? @type value: (_)? @value)
(for_expression pattern: (identifier) @local)
(shorthand_field_identifier) @local
; In a pattern, a capital marks a constant or a variant.
(
  [
    (tuple_pattern (identifier) @local) (slice_pattern (identifier) @local) (or_pattern (identifier) @local)
    (ref_pattern (identifier) @local) (mut_pattern (identifier) @local) (reference_pattern (identifier) @local)
    (captured_pattern . (identifier) @local) (match_pattern . (identifier) @local)
    (field_pattern pattern: (identifier) @local) (tuple_struct_pattern type: (_) (identifier) @local)
  ]
  (#match? @local "^[a-z_]"))
(
  [
    (let_condition pattern: (tuple_struct_pattern type: (identifier) @_wrapper . (identifier) @local) value: (_) @value)
    (let_declaration pattern: (tuple_struct_pattern type: (identifier) @_wrapper . (identifier) @local) value: (_) @value)
  ]
  (#any-of? @_wrapper "Some" "Ok"))

(scoped_identifier path: (bracketed_type (qualified_type alias: (_) @object)) name: (identifier) @member)
(struct_expression name: (_) @object body: (field_initializer_list (field_initializer field: (_) @member)))
(field_initializer field: (field_identifier) @identifier)
