"""A small project to set tasks in."""

from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task import preflight

FILES = {
    "README.md": "# Shop\n",
    "CHANGES.md": "",
    ".gitignore": "local.toml\n",
    "src/shop/__init__.py": "from .helpers import redirect as redirect\n",
    "src/shop/app.py": "class App:\n    def redirect(self, location, code=302): ...\n    def close(self): ...\n",
    "src/shop/helpers.py": (
        "from collections import OrderedDict\n"
        "from .app import App\n"
        "MAX_RETRIES = 3\n"
        "HeaderValue = str | bytes\n"
        "def redirect(location, code=302):\n"
        "    return App().redirect(location, code)\n"
        "def send_file(path, max_age=None):\n"
        "    return OrderedDict(path=path)\n"
    ),
    "src/shop/auth/token.py": "def validate(token): ...\ndef verify_token(token):\n    return validate(token)\n",
    "src/shop/auth/utils.py": "",
    "src/shop/forms/base.py": "def validate(form): ...\nclass LineDecoder:\n    def flush(self): ...\n",
    "src/shop/forms/utils.py": "",
    "src/shop/logger.py": "class LoggerConfig:\n    output = None\n",
    "src/shop/views.py": "import shop\ndef home():\n    return shop.redirect('/')\n",
    "tests/test_moves.py": "import shop\ndef test_status():\n    shop.redirect('/')\n",
}


def checked(project, task, folder=""):
    return preflight.preflight(open_project(str(project.root / folder)), task)
