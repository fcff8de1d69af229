(jsx_closing_element) @skip
; A tag in lower case is the platform's, whatever else has that name.
(jsx_opening_element name: (identifier) @skip (#match? @skip "^[a-z]"))
(jsx_self_closing_element name: (identifier) @skip (#match? @skip "^[a-z]"))
