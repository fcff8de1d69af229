"""Tells by its path whether a file holds secrets. Every listing of files uses this, so it compiles no pattern."""

import re

_NAMES = """
    .envrc .flaskenv .dev.vars .npmrc .pypirc .netrc _netrc .pgpass .my.cnf .mylogin.cnf .git-credentials .htpasswd
    htpasswd .s3cfg .boto .dockercfg .dockerconfigjson .sentryclirc .terraformrc .vault-token .vault_pass .vault-pass
    .vault_password .renviron kubeconfig auth.json token.json local.properties key.properties keystore.properties
    signing.properties sentry.properties local_settings.py settings_local.py localsettings.py localsettings.php
    local.settings.json settings.local.php wp-config.php google-services.json googleservice-info.plist vault.yml
    vault.yaml id_rsa id_dsa id_ecdsa id_ed25519 rclone.conf wrangler.secrets env.local env.production
"""
_SUFFIXES = "env pem key p8 p12 pfx jks keystore ppk kdbx ovpn tfvars tfstate secret secrets token kubeconfig keytab"
_SETTINGS = "json jsonc json5 yaml yml toml ini cfg conf config cnf xml properties plist xcconfig hcl"
_TEMPLATES = "example examples sample template tmpl tpl dist schema j2 pub"
_WORDS = (
    "secret secrets credential credentials creds passwords apikey apikeys serviceaccount serviceaccountkey adminsdk"
)

_SECRET_NAMES = frozenset(_NAMES.split())
_SECRET_SUFFIXES = frozenset(_SUFFIXES.split())
_SETTINGS_SUFFIXES = frozenset(_SETTINGS.split())
_TEMPLATE_WORDS = frozenset(_TEMPLATES.split())
_SECRET_WORDS = frozenset(_WORDS.split())
_DATA_SUFFIXES = _SETTINGS_SUFFIXES | {"", "txt", "csv", "enc", "bak", "backup", "old", "orig", "local"}
_SECRET_FOLDERS = frozenset({"secrets", ".secrets", "credentials", ".credentials", ".aws", ".ssh", ".kube", ".gnupg"})
_CODE_AND_DOCS = frozenset({"js", "mjs", "cjs", "ts", "mts", "py", "rb", "go", "md"})
_COPIES = (".bak", ".backup", ".old", ".orig", ".save", "~")


def holds_secrets(path: str) -> bool:
    """Whether the file is for secrets: `.env.local` and `secrets.yml`, but not `.env.example` or `secrets.py`."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(_COPIES):
        name = name[:-1] if name.endswith("~") else name.rpartition(".")[0]
    if name in _SECRET_NAMES:
        return True
    stem, _, suffix = name.rpartition(".")
    if not stem:
        stem, suffix = name, ""
    is_dotenv = name == ".env" or name.startswith((".env.", ".env-", ".env_", ".envrc.", ".dev.vars."))
    if not (is_dotenv or suffix in _SECRET_SUFFIXES or suffix in _DATA_SUFFIXES or "secret" in stem):
        return False
    words = name.replace("-", ".").replace("_", ".").split(".")
    if _TEMPLATE_WORDS.intersection(words):
        return False
    if is_dotenv or suffix in _SECRET_SUFFIXES:
        return suffix not in _CODE_AND_DOCS
    if suffix not in _DATA_SUFFIXES:  # code whose whole purpose is to set secrets
        return name.endswith((".secret.exs", "secrets.sh", "secrets.ps1")) or name.startswith(".secret")
    folders = path.lower().split("/")[:-1]
    return bool(
        _SECRET_WORDS.intersection(words)
        or _SECRET_FOLDERS.intersection(folders)
        or ".envs" in folders
        or stem.endswith((".local", ".tfvars", "_password", "-password", "api_key", "api_keys", "api-keys"))
        or (
            suffix == "json"
            and (stem.startswith(("service-account", "service_account")) or folders[-1:] == [".docker"])
        )
    )


def without_values(text: str) -> str:
    """The names that a file of secrets sets, which are all that may be indexed of it."""
    return " ".join(
        re.findall(r"""(?m)^[ \t]*(?:export +)?["']?([A-Za-z_][\w.-]{0,80}+)["']?[ \t]*[:=](?!=*$)""", text)
    )


def is_settings(path: str) -> bool:
    """Whether a value without quotes in this file is a literal, and not code."""
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[2] in _SETTINGS_SUFFIXES or ".env" in name or (name[:1] == "." and name.endswith("rc"))
