"""Copies the current folder as `verify --baseline` does, and removes the copy. `bench.copy_speed` times this script."""

from foreknow.base.git.state import code_state
from foreknow.domain.verify import copies, scratch
from foreknow.usecases.shared.project import open_project


def main() -> None:
    project = open_project()
    root, repo = project.root, project.repo
    with scratch.folder() as folder:
        assert not copies.Copy(root, repo, code_state(root, repo).files, folder, repo.head).size_limit_message()


if __name__ == "__main__":
    main()
