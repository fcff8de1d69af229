from bench.task.train import main

if __name__ == "__main__":
    raise SystemExit(main())
