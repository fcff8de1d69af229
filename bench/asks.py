from bench.task.asks import VAGUE, main  # noqa: F401

if __name__ == "__main__":
    raise SystemExit(main())
