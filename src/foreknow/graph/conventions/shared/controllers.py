"""Finds a Rails controller, its actions and its views, by the controller's path, such as `admin/users`."""

from foreknow.base import paths
from foreknow.graph.conventions.shared.nearest import files_ending, is_class, nearest
from foreknow.graph.resolve.workspace import Targets, Workspace


def action_targets(ws: Workspace, path: str, controller: str, action: str) -> Targets:
    """An action's method. Rails also serves an action that has only a view, and then it is the view and the class."""
    candidates = files_ending(ws, f"controllers/{controller}_controller.rb")
    for file, _ in nearest(path, [(candidate, "") for candidate in candidates]):
        named = ((file, name) for name in ws.qualnames(file) if name.endswith("Controller"))
        classes = tuple(target for target in named if is_class(ws, target))[:1]
        resolver = ws.resolver(file)
        if methods := resolver.members(classes, action) if resolver else ():
            return (*methods, *classes)
        views = views_named(ws, paths.join(file.rpartition("controllers/")[0], "views", controller), action)
        return (*views, *classes) if views else ()
    return ()


def views_named(ws: Workspace, folder: str, name: str) -> Targets:
    """A view in each of its formats, such as `show.html.erb` and `show.json.jbuilder`."""
    return tuple((file, "") for file in ws.files_in(folder) if paths.basename(file).startswith(f"{name}."))
