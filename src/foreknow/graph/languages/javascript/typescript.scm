[(type_identifier) (predefined_type)] @identifier
(nested_identifier property: (_) @identifier)
(import_alias) @import

[(function_type) (constructor_type) (call_signature) (construct_signature) (method_signature) (index_signature)] @scope

(type_parameter name: (_) @local constraint: (_)? @type)
(infer_type . (type_identifier) @local)
(mapped_type_clause name: (_) @local)
(index_signature name: (_) @local)
(required_parameter pattern: (identifier) @local)
(optional_parameter pattern: (identifier) @local)
(type_annotation) @expand

(function_signature name: (_) @name parameters: (_) @signature) @definition.function
(type_alias_declaration name: (_) @name value: (_) @type) @definition.type
(internal_module name: (identifier) @name) @definition.namespace
