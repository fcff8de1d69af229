[(identifier) (type_identifier) (package_identifier)] @identifier
(selector_expression field: (field_identifier) @identifier)

(package_clause (package_identifier) @package)
(import_spec) @import

(function_declaration name: (identifier) @name parameters: (parameter_list) @signature) @definition.function
(function_declaration name: (identifier) @name result: (_) @type) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @receiver))
  name: (field_identifier) @name
  parameters: (parameter_list) @signature
  result: (_)? @type) @definition.method
(method_elem name: (field_identifier) @name parameters: (parameter_list) @signature result: (_)? @type) @definition.method

(type_spec name: (type_identifier) @name type: (_) @type) @definition.type
(type_alias name: (type_identifier) @name type: (_) @type) @definition.type
(type_spec name: (type_identifier) @name type: (struct_type)) @definition.struct
(type_spec name: (type_identifier) @name type: (interface_type)) @definition.interface
(type_spec
  name: (type_identifier) @name
  type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base)))) @definition.struct
(type_spec name: (type_identifier) @name type: (interface_type (type_elem . (_) @base .))) @definition.interface
(type_spec
  type: (struct_type
    (field_declaration_list (field_declaration name: (field_identifier) @name type: (_) @type) @definition.field)))
(type_spec
  type: (struct_type
    (field_declaration_list
      (field_declaration name: (field_identifier) @name type: (struct_type)) @definition.struct)))
(type_spec
  type: (struct_type
    (field_declaration_list
      (field_declaration
        type: (struct_type
          (field_declaration_list
            (field_declaration name: (field_identifier) @name type: (_) @type) @definition.field))))))
(source_file (const_declaration (const_spec name: (identifier) @name) @definition.constant))

[
  (block) (func_literal) (function_type) (if_statement) (for_statement) (expression_switch_statement)
  (type_switch_statement) (expression_case) (type_case) (communication_case) (default_case)
] @scope

(var_spec name: (identifier) @local type: (_)? @type) @declaration
(const_spec name: (identifier) @local type: (_)? @type) @declaration
(var_spec . name: (identifier) @local value: (expression_list . (_) @value))
(const_spec . name: (identifier) @local value: (expression_list . (_) @value))

; The type is also captured as the value, so that in `url *url.URL` the variable's scope starts after it.
(parameter_declaration name: (identifier) @local type: (_) @type @value)
(variadic_parameter_declaration name: (identifier) @local type: (_) @type @value)
(type_parameter_declaration name: (identifier) @local type: (_) @type)

(short_var_declaration left: (expression_list (identifier) @local))
(short_var_declaration left: (expression_list . (identifier) @local) right: (expression_list . (_) @value))
(short_var_declaration
  left: (expression_list . (_) . (identifier) @local) right: (expression_list . (_) . (_) @value))
(type_switch_statement alias: (expression_list (identifier) @local))
(receive_statement left: (expression_list (identifier) @local) ":=")
(receive_statement left: (expression_list . (identifier) @local) ":=" right: (_) @value)

; A slice, map or channel is given the type of its elements.
(range_clause left: (expression_list (identifier) @local) ":=")
(range_clause left: (expression_list (_) . (identifier) @local) ":=" right: (_) @value)
(selector_expression operand: (index_expression operand: (_) @object) field: (field_identifier) @member)
(short_var_declaration
  left: (expression_list . (identifier) @local)
  right: (expression_list . [(index_expression operand: (_) @value) (slice_expression operand: (_) @value)]))
(short_var_declaration
  left: (expression_list . (identifier) @local)
  right: (expression_list . (call_expression function: (identifier) @_maker arguments: (argument_list . (_) @value)))
  (#any-of? @_maker "new" "make"))
(var_spec
  . name: (identifier) @local
  value: (expression_list . (call_expression function: (identifier) @_maker arguments: (argument_list . (_) @value)))
  (#any-of? @_maker "new" "make"))
(var_spec
  . name: (identifier) @local
  value: (expression_list
    . (call_expression function: (_) @_once arguments: (argument_list . (func_literal result: (_) @type))))
  (#match? @_once "^sync.OnceValue"))
; In these types, the first name is not the element or result type, so syntax.py finds that.
[(map_type) (array_type) (function_type)] @expand

; The keys of a literal are fields of its type, also where an inner literal leaves the type out.
(composite_literal
  type: [(type_identifier) @object (qualified_type) @object (generic_type type: (_) @object)]
  body: (literal_value (keyed_element key: (literal_element (identifier) @member))))
(composite_literal
  type: (_) @object
  body: (literal_value
    [
      (literal_element (literal_value (keyed_element key: (literal_element (identifier) @member))))
      (keyed_element (literal_element (literal_value (keyed_element key: (literal_element (identifier) @member)))))
    ]))
(composite_literal type: (struct_type) body: (literal_value (keyed_element key: (literal_element (identifier) @skip))))
(composite_literal
  type: [(slice_type element: (struct_type)) (map_type value: (struct_type))]
  body: (literal_value
    [
      (literal_element (literal_value (keyed_element key: (literal_element (identifier) @skip))))
      (keyed_element (literal_element (literal_value (keyed_element key: (literal_element (identifier) @skip)))))
    ]))
