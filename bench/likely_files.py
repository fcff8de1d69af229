from bench.task.likely_files import main

if __name__ == "__main__":
    raise SystemExit(main())
