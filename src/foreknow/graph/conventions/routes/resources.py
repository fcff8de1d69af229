"""The routes that a REST resource stands for."""

# The action as Rails names it, its methods, whether its path has an id, and the segment after that.
ACTIONS = (
    ("index", "GET", False, ""),
    ("create", "POST", False, ""),
    ("new", "GET", False, "new"),
    ("edit", "GET", True, "edit"),
    ("show", "GET", True, ""),
    ("update", "PUT PATCH", True, ""),
    ("destroy", "DELETE", True, ""),
)
# The same for a viewset of Django REST framework, with the end of the route's name.
VIEWSET_ACTIONS = (
    ("list", "GET", False, "list"),
    ("create", "POST", False, "list"),
    ("retrieve", "GET", True, "detail"),
    ("update", "PUT PATCH", True, "detail"),
    ("partial_update", "PATCH", True, "detail"),
    ("destroy", "DELETE", True, "detail"),
)
