repos:
  - repo: local
    hooks:
      - id: forgot
        name: forgot
        entry: .venv/bin/forgot
        language: system
        pass_filenames: false
        always_run: true
        verbose: true
