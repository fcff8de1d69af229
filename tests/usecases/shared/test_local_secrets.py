import os

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.base.redact.files import holds_secrets
from foreknow.usecases.shared import local_secrets

FILES = {
    ".env": "HOST=localhost\nDEBUG=true\nPORT=5432\nexport DB_PASSWORD=marmalade # local\nREGION=eu-west-1\n",
    "api/.env.local": "URL=postgres://shop:p%40ss-w0rd-9@db/shop\nPG_USER=shopper\nPG_PASSWORD=shopper\n",
    "web/.npmrc": "//registry.example.com/:_authToken=one-2-three-4\n",
    "config/secrets.yml": "production:\n  mailer: 'k3J9x7Qm2Zp5'\n  adapter: postgresql\n",
    "config/master.key": "0f3a9c1e7b5d2f4a\n",
    "config/database.yml": "database: shop_development\npassword: gooseberry\n",
    "private/deep/credentials.json": '{"user": "robot", "client_secret": "plum tree 7"}',
    "shop/local_settings.py": 'SECRET_KEY = "a(b$c)9-long!key"\nTIME_ZONE = "Europe/Paris"\n',
    ".netrc": "machine example.com login robot password quince77\n",
    ".env.example": "DB_PASSWORD=changeme\n",
    "node_modules/x/.env": "DB_PASSWORD=not-ours-99\n",
}
SECRETS = {
    *("marmalade", "p%40ss-w0rd-9", "p@ss-w0rd-9", "one-2-three-4", "k3J9x7Qm2Zp5", "0f3a9c1e7b5d2f4a"),
    *("gooseberry", "plum tree 7", "a(b$c)9-long!key", "quince77"),
}


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_secret_values_are_found_at_any_depth_and_ordinary_ones_are_not(project, has_git, saved):
    project.write({path: saved(text) for path, text in FILES.items()})
    project.commit({".gitignore": ".env\nprivate/\nnode_modules/\ndatabase.yml\n"})
    repo = open_repo(str(project.root)) if has_git else None
    assert set(local_secrets.find_secret_values(str(project.root), repo)) == SECRETS


def test_a_pipe_in_place_of_a_file_is_not_read(project):
    os.mkfifo(project.root / ".env")
    assert local_secrets.find_secret_values(str(project.root), None) == ()


def test_code_and_templates_are_not_files_of_secrets():
    ordinary = (".env.example", "secrets.py", "docs/secrets.md", "id_rsa.pub", "src/env.ts", "secrets/store.go")
    secret = ("prod.env", ".env.bak", "deploy/secrets/db", "infra/prod.tfvars", "config/prod.secret.exs", "tls.KEY")
    assert [path for path in ordinary + secret if holds_secrets(path)] == list(secret)
