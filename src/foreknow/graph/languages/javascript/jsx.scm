(jsx_closing_element) @skip
; A lower-case tag is a built-in element, even if a variable has the same name.
(jsx_opening_element name: (identifier) @skip (#match? @skip "^[a-z]"))
(jsx_self_closing_element name: (identifier) @skip (#match? @skip "^[a-z]"))
