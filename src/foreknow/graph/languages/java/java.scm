[(identifier) (type_identifier) (this) (super)] @identifier
(class_literal "class" @identifier)
(method_invocation !object name: (identifier) @unshadowed)
(method_invocation object: (_) @object type_arguments: (_) name: (identifier) @member)
(method_invocation object: (parenthesized_expression (cast_expression type: (_) @object)) name: (identifier) @member)
(field_access object: (parenthesized_expression (cast_expression type: (_) @object)) field: (identifier) @member)
(annotation name: (_) @object arguments: (annotation_argument_list (element_value_pair key: (identifier) @member)))
(labeled_statement (identifier) @skip)
[(break_statement) (continue_statement) (requires_module_directive) (exports_module_directive)] @skip

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import

(class_declaration name: (identifier) @name superclass: (superclass)? @base) @definition.class
(class_declaration name: (identifier) @name interfaces: (super_interfaces (type_list (_) @base))) @definition.class
(interface_declaration name: (identifier) @name) @definition.interface
(interface_declaration name: (identifier) @name (extends_interfaces (type_list (_) @base))) @definition.interface
(annotation_type_declaration name: (identifier) @name) @definition.interface
(enum_declaration name: (identifier) @name) @definition.enum
(enum_declaration name: (identifier) @name interfaces: (super_interfaces (type_list (_) @base))) @definition.enum
(record_declaration name: (identifier) @name parameters: (_) @signature) @definition.class
(record_declaration name: (identifier) @name interfaces: (super_interfaces (type_list (_) @base))) @definition.class
(object_creation_expression "new" @name type: (_) @base (class_body) @definition.class)
(enum_constant name: (identifier) @name) @definition.constant
(enum_constant name: (identifier) @name body: (class_body)) @definition.trait

(method_declaration type: (_) @type name: (identifier) @name parameters: (_) @signature) @definition.method
(annotation_type_element_declaration type: (_) @type name: (identifier) @name) @definition.method
(constructor_declaration name: (identifier) @name parameters: (_) @signature) @definition.constructor
(compact_constructor_declaration name: (identifier) @name) @definition.constructor
(field_declaration type: (_) @type declarator: (variable_declarator name: (identifier) @name)) @definition.field
(constant_declaration type: (_) @type declarator: (variable_declarator name: (identifier) @name)) @definition.constant
(record_declaration
  parameters: (formal_parameters (formal_parameter type: (_) @type name: (identifier) @name) @definition.parameter))

[(block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause) (switch_block)] @scope

(local_variable_declaration
  type: (_) @type declarator: (variable_declarator name: (identifier) @local value: (_)? @value))
(formal_parameter type: (_) @type name: (identifier) @local)
(spread_parameter (variable_declarator name: (identifier) @local))
(catch_formal_parameter (catch_type) @type name: (identifier) @local)
(resource type: (_) @type name: (identifier) @local value: (_) @value)
(enhanced_for_statement type: (_) @type name: (identifier) @local)
(instanceof_expression right: (_) @type name: (identifier) @local)
(type_pattern . (_) @type (identifier) @local)
(record_pattern_component . (_) @type (identifier) @local)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])
(type_parameter (type_identifier) @local (type_bound)? @type)

; A case label is a constant of the enum that is switched on, or else a constant in scope.
(switch_expression
  condition: (parenthesized_expression (_) @object)
  body: (switch_block (_ (switch_label "case" @import (identifier) @member @note.named))))
(object_creation_expression "new" @import type: (generic_type) @note.built)
(method_reference . (_) @note.built "new" @import)
